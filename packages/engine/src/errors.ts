import { ApiError, NoSuchKindError, describeRef, hasStatus, messageOf, type ObjectRef } from '@rukpak/kube';
import pLimit from 'p-limit';

const PROBLEMS_SHOWN = 10;
// Bounded, so that one huge bundle cannot fill the queue that every owner shares.
const OBJECTS_AT_ONCE = 32;

/**
 * - `invalid`: the same input will fail again.
 * - `conflict`: an object belongs to somebody else.
 * - `webhook`: an admission or conversion webhook could not be called.
 * - `passing`: anything else, which the cluster or an administrator may yet put right.
 */
export type Cause = 'invalid' | 'conflict' | 'webhook' | 'passing';

export class RolloutError extends Error {
  constructor(
    readonly reason: Cause,
    message: string,
  ) {
    super(message);
  }
}

/** The count and the first few, so that a thousand problems still make a readable condition. */
export function summarize(problems: string[], separator = '\n'): string {
  const shown = problems.slice(0, PROBLEMS_SHOWN).join(separator);
  const hidden = problems.length - PROBLEMS_SHOWN;
  return hidden > 0 ? `${shown}${separator}and ${hidden} more (${problems.length} in all)` : shown;
}

export function combine(errors: RolloutError[]): RolloutError {
  const gravestFirst: Cause[] = ['invalid', 'conflict', 'passing', 'webhook'];
  const reason = gravestFirst.find((cause) => errors.some((error) => error.reason === cause)) ?? 'passing';
  return new RolloutError(reason, summarize(errors.map((error) => error.message)));
}

/** Names the object in an error, and decides whether trying again can help. */
export function explain(ref: ObjectRef, error: unknown): RolloutError {
  if (error instanceof RolloutError) return error;
  const missing = error instanceof NoSuchKindError || hasStatus(error, 404);
  const prefix = missing ? 'required resource not found: ' : '';
  return new RolloutError(causeOf(error), `${prefix}${describeRef(ref)}: ${messageOf(error)}`);
}

/** Runs a step for every item, many at once, and waits for all of them even when some fail. */
export async function forEachObject<T>(
  items: readonly T[],
  refOf: (item: T) => ObjectRef,
  step: (item: T) => Promise<void>,
): Promise<RolloutError[]> {
  const outcomes = await pLimit(OBJECTS_AT_ONCE).map(items, (item) =>
    step(item).then(
      () => [],
      (error: unknown) => [explain(refOf(item), error)],
    ),
  );
  return outcomes.flat();
}

function causeOf(error: unknown): Cause {
  if (!(error instanceof ApiError)) return 'passing';
  if (/failed calling webhook|conversion webhook for/.test(error.message)) return 'webhook';
  if ([400, 413, 415, 422].includes(error.status)) return 'invalid';
  // Policy refusals come as 403, and server-side apply reports a schema violation as 500.
  const refused = /denied (the )?request|violates PodSecurity|failed to create typed patch object/;
  return refused.test(error.message) ? 'invalid' : 'passing';
}
