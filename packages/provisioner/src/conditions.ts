import { MAX_MESSAGE_BYTES, type Condition, type ConditionType, type Reason } from '@rukpak/api';

export interface Verdict {
  status: Condition['status'];
  reason: Reason;
  message: string;
  /** Default: the resource's generation. */
  observedGeneration?: number;
}

/** `null` removes a condition. One that is not mentioned stays as it is. */
export type Verdicts = Partial<Record<ConditionType, Verdict | null>>;

export function verdict(status: Condition['status'], reason: Reason, message: string): Verdict {
  return { status, reason, message };
}

export function mergeConditions(
  existing: Condition[],
  verdicts: Verdicts,
  generation: number | undefined,
  now: Date,
): Condition[] {
  const byType = new Map(existing.map((condition) => [condition.type, condition]));
  for (const [type, next] of Object.entries(verdicts)) {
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
  let end = limit - '...'.length;
  while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return `${bytes.toString('utf8', 0, end)}...`;
}
