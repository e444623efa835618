export const MAX_DEPTH = 200;

/** What a value costs besides its text, in about bytes. */
export const NODE_COST = 16;

const BASE_ALLOWANCE = 8 * 1024 * 1024;

/** How much aliases may still expand to, in about bytes. The files of one bundle share it. */
export interface AliasBudget {
  left: number;
}

export function aliasBudget(): AliasBudget {
  return { left: BASE_ALLOWANCE };
}
