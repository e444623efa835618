import { fieldAt, isRecord } from '@rukpak/kube';

const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/;

/**
 * Whether `live` is what the API server usually makes of `declared`: it drops or defaults a zero, adds defaults, and
 * respells a quantity. This spares a dry run for a value that nobody else has written to, and decides nothing else.
 */
export function isStoredFormOf(declared: unknown, live: unknown): boolean {
  if (!declared || declared === live) return true;
  if (isRecord(declared))
    return Object.entries(declared).every(([name, value]) => isStoredFormOf(value, fieldAt(live, name)));
  if (Array.isArray(declared)) {
    const items: unknown[] = Array.isArray(live) ? live : [];
    return declared.length === items.length && declared.every((item, index) => isStoredFormOf(item, items[index]));
  }
  return typeof live === 'string' && amountOf(declared) !== undefined && amountOf(declared) === amountOf(live);
}

function amountOf(quantity: unknown): string | undefined {
  const [, number, binary, decimal] = QUANTITY.exec(String(quantity)) ?? [];
  if (number === undefined) return undefined;
  const factor = binary ? 1024 ** ' KMGTPE'.indexOf(binary) : 1000 ** ('num kMGTPE'.indexOf(decimal ?? ' ') - 3);
  return (Number(number) * factor).toPrecision(15);
}
