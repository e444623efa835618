import { findCondition, type Bundle, type BundleSource } from '@rukpak/api';
import type { References } from '@rukpak/core';
import { originOf } from '@rukpak/core/internal';
import { Failure, type Result } from '@rukpak/kube';
import { PATIENCE_MS, QUIET_MS } from '@rukpak/lifecycle';

import type { Unpacker } from '../runtime.js';
import { fetchAndStore } from './fetch-and-store.js';
import { report, type Outcome } from './report.js';

const FIRST_INVALID_RETRY_MS = 15_000;

/** Has the content fetched and stored unless it is, and reports in the Bundle's status. `unwanted` fires at its deletion. */
export async function unpackBundle(
  runtime: Unpacker,
  bundle: Bundle,
  references: References,
  unwanted: AbortSignal,
): Promise<Result | undefined> {
  const unpacking = unpack(runtime, bundle, references, unwanted).catch((error: unknown): Outcome => ({
    state: 'failing',
    failure: Failure.from(error),
  }));
  if (!bundle.status?.phase && !(await settlesWithin(unpacking, QUIET_MS))) {
    const fetching: Outcome = { state: 'pending', message: describeFetch(bundle.spec.source) };
    bundle = await report(runtime, bundle, fetching).catch(() => bundle);
  }
  const outcome = await unpacking;
  runtime.signal.throwIfAborted();
  if (unwanted.aborted) return undefined;
  if (outcome.state === 'failing' && isTooEarlyToFail(bundle, outcome.failure)) {
    await report(runtime, bundle, { state: 'pending', message: `trying again after: ${outcome.failure.message}` });
    throw outcome.failure;
  }
  bundle = await report(runtime, bundle, outcome);

  if (outcome.state !== 'failing') return undefined;
  if (outcome.failure.retry === 'backoff') throw outcome.failure;
  // Somebody may put the right file at the same address, so even bad content is tried again, at ever longer intervals.
  const failingSince = Date.parse(findCondition(bundle, 'Unpacked')?.lastTransitionTime ?? '');
  return { requeueAfterMs: Math.max(Date.now() - failingSince, FIRST_INVALID_RETRY_MS) };
}

function describeFetch(source: BundleSource): string {
  const origin = originOf(source);
  // An image's reference need not name the server that is asked, which may be Docker Hub or a mirror.
  return `fetching the ${source.type} source${origin && !source.image ? ` from ${origin}` : ''}`;
}

/** A server's error or a timeout is reported as a failure only once it has lasted. */
function isTooEarlyToFail(bundle: Bundle, failure: Failure): boolean {
  const unpacked = findCondition(bundle, 'Unpacked');
  if (!failure.isTransient || bundle.status?.phase === 'Failing') return false;
  return unpacked?.status !== 'False' || Date.now() - Date.parse(unpacked.lastTransitionTime) < PATIENCE_MS;
}

async function unpack(
  runtime: Unpacker,
  bundle: Bundle,
  references: References,
  unwanted: AbortSignal,
): Promise<Outcome> {
  const stored = await runtime.content.pinOf(bundle);
  if (stored) return { state: 'unpacked', pin: stored };
  const { uid, name } = bundle.metadata;
  return runtime.budget.during([uid, name], (makeRoom) =>
    fetchAndStore(runtime, bundle, references, { ...runtime.options.limits, makeRoom }, unwanted),
  );
}

function settlesWithin(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    void work.finally(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
