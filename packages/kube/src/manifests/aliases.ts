import { isRecord } from '../objects.js';
import { MERGE_KEY } from './schema.js';

export const MAX_DEPTH = 200;

const NODE_COST = 16;
const BASE_ALLOWANCE = 8 * 1024 * 1024;

/** How much aliases may still expand to, in about bytes. The files of one bundle share it. */
export interface AliasBudget {
  left: number;
}

export function aliasBudget(): AliasBudget {
  return { left: BASE_ALLOWANCE };
}

/** Copies a document so that no node is shared, and carries out its merge keys. */
export function expandAliases(
  document: unknown,
  sourceLength: number,
  budget: AliasBudget,
  fail: (problem: string) => never,
): unknown {
  budget.left += 4 * sourceLength;

  function spend(text: unknown): void {
    budget.left -= NODE_COST + (typeof text === 'string' ? text.length : 0);
    if (budget.left < 0) fail('aliases expand to far more than the size of the file: write the values out');
  }

  function copy(node: unknown, depth: number): unknown {
    spend(node);
    if (depth > MAX_DEPTH) fail(`an alias contains itself, or nests deeper than ${MAX_DEPTH} levels`);
    if (typeof node === 'string') return node.startsWith(MERGE_KEY) ? '<<' : node;
    if (Array.isArray(node)) return node.map((item) => copy(item, depth + 1));
    if (!isRecord(node)) return node;
    return Object.fromEntries(
      Object.entries(node).flatMap(([key, value]): [string, unknown][] => {
        spend(key);
        const copied = copy(value, depth + 1);
        return key.startsWith(MERGE_KEY) ? mergedEntries(copied) : [[key, copied]];
      }),
    );
  }

  function mergedEntries(value: unknown): [string, unknown][] {
    // Among several mappings the first wins, so it is written last.
    const sources: unknown[] = Array.isArray(value) ? value.toReversed() : [value];
    return sources.flatMap((source) =>
      isRecord(source) ? Object.entries(source) : fail('the merge key "<<" takes a mapping or a list of mappings'),
    );
  }

  return copy(document, 0);
}
