import { MAX_MESSAGE_BYTES, type Condition } from '@rukpak/api';
import type { ConditionUpdates } from '@rukpak/lifecycle';

export function mergeConditions(
  existing: Condition[],
  updates: ConditionUpdates,
  generation: number | undefined,
  now: Date,
): Condition[] {
  const byType = new Map(existing.map((condition) => [condition.type, condition]));
  for (const [type, next] of Object.entries(updates)) {
    if (next === null) byType.delete(type);
    if (!next) continue;
    const { status, reason, message, observedGeneration = generation } = next;
    const old = byType.get(type);
    const steady = old?.status === status && old.reason !== 'WaitingForProvisioner';
    const lastTransitionTime = steady ? old.lastTransitionTime : timestamp(now);
    byType.set(type, {
      type,
      status,
      reason,
      message: capBytes(message, MAX_MESSAGE_BYTES),
      observedGeneration,
      lastTransitionTime,
    });
  }
  return [...byType.values()];
}

export function timestamp(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
}

/** Cuts on a character boundary. The round trip also mends lone surrogates, which the server would store differently. */
export function capBytes(text: string, limit: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return bytes.toString();
  // A summary ends with its count, which a few long problems must not push out.
  const tail = `...${/\nand \d+ more \(\d+ in all\)$/.exec(text)?.[0] ?? ''}`;
  let end = limit - tail.length;
  while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return `${bytes.toString('utf8', 0, end)}${tail}`;
}
