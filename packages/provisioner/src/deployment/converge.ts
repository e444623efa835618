import {
  HookFailure,
  RolloutError,
  assessHealth,
  redact,
  removeObjects,
  rollOut,
  summarize,
  waiting,
  type Removable,
  type Waiting,
} from '@rukpak/engine';
import { describeRef, messageOf, parseDuration } from '@rukpak/kube';

import { inventoryOf, lastGoodEntry, runningEntry, type Entry, type Revision } from '../revisions/model.js';
import { ensureInstallNamespace, install } from './install.js';
import { announceKept, retentionPolicy, type Pass } from './pass.js';
import { appendRollback, markFailed } from './rollback.js';
import { desiredObjects, type Desired } from './supplement.js';

// The API server takes a moment to validate against a CRD that has just changed, and refuses valid objects meanwhile.
const CONFIRM_FAILURE_MS = 2000;

/** How the cluster relates to the newest revision. */
export type Convergence = { retryInMs?: number } & (
  | { state: 'empty' }
  | { state: 'installed'; unhealthy: string[]; pruning?: string }
  /** `unhealthy` speaks of the revision that runs meanwhile. */
  | { state: 'waiting'; waitingFor: string; unhealthy?: string[] }
  /** For good, with nothing to go back to. */
  | { state: 'failed'; failure: string }
  | { state: 'error'; error: Error }
);

/** Makes the cluster match the newest revision: installs it, repairs it, or goes back from it. */
export async function converge(pass: Pass): Promise<Convergence> {
  const { history } = pass;
  const entry = history.latest;
  if (!entry?.storedBytes) return { state: 'empty' };
  let desired: Desired = { objects: [] };
  try {
    const revision = await history.revisionOf(entry);
    if (!revision) {
      await history.changeLatest({ storedBytes: undefined });
      return waiting(`revision ${entry.number}, whose Secret is lost, to be rendered again`, 0);
    }
    if (entry.state === 'failed') return await goBack(pass, entry, revision);
    if (entry.state === 'withdrawn') return await withdraw(pass, entry, revision);
    desired = await desiredObjects(pass, revision);
    const step = entry.state === 'applying' ? advance : maintain;
    return await step(pass, entry, revision, desired);
  } catch (error) {
    return { state: 'error', error: new Error(redact(messageOf(error), desired.objects)) };
  }
}

async function advance(pass: Pass, entry: Entry, revision: Revision, { objects }: Desired): Promise<Convergence> {
  const { history, memory } = pass;
  const fail = (problem: string): Promise<void> =>
    markFailed(pass, entry, revision, redact(problem, [...objects, ...revision.hooks]));
  const remainingMs = probationLeft(pass, entry);
  let wait: Waiting | undefined;
  try {
    wait = await install(pass, entry, revision, objects);
  } catch (error) {
    if (!(error instanceof RolloutError) || entry.operation === 'rollback') throw error;
    const canGoBack = lastGoodEntry(history.ledger) !== undefined;
    if (error instanceof HookFailure) {
      await fail(error.message);
      await error.cleanUp();
    } else if (error.reason === 'conflict' && !runningEntry(history.ledger)) {
      await history.changeLatest({ state: 'withdrawn', failure: error.message });
    } else if (remainingMs <= 0) {
      await fail(`${notHealthyInTime(pass)}: ${error.message}`);
    } else if (error.reason === 'invalid' && canGoBack) {
      if (memory.failing?.id !== entry.id) memory.failing = { id: entry.id, since: Date.now() };
      if (Date.now() - memory.failing.since < CONFIRM_FAILURE_MS)
        return waiting('a refused object to be tried again', 500);
      await fail(error.message);
    } else {
      throw new RolloutError(error.reason, redact(error.message, revision.hooks));
    }
    return converge(pass);
  }
  if (wait && remainingMs > 0) {
    const running = await history.revisionOf(runningEntry(history.ledger));
    const unhealthy = running && (await assessHealth(pass.scope, running.objects));
    return { ...wait, retryInMs: Math.min(wait.retryInMs, remainingMs), unhealthy };
  }
  if (wait) await fail(`${notHealthyInTime(pass)}: still waiting for ${wait.waitingFor}`);
  return converge(pass);
}

async function maintain(pass: Pass, entry: Entry, revision: Revision, desired: Desired): Promise<Convergence> {
  const { history } = pass;
  const rollout = await repair(pass, revision, desired).catch(async (error: unknown) => {
    if (probationLeft(pass, entry) > 0) throw error;
    return waiting(redact(messageOf(error), desired.objects));
  });
  const unhealthy = rollout.state === 'waiting' ? [`waiting for ${rollout.waitingFor}`] : rollout.unhealthy;

  if (entry.onProbation && unhealthy.length === 0) entry = await history.changeLatest({ onProbation: undefined });
  const remainingMs = probationLeft(pass, entry);
  if (remainingMs <= 0) {
    await markFailed(pass, entry, revision, `${notHealthyInTime(pass)}: ${summarize(unhealthy)}`);
    return converge(pass);
  }

  // What a rollback could bring back only empty, such as a database's custom resource, outlasts the probation.
  const pruning = entry.pruned || Number.isFinite(remainingMs) ? undefined : await prune(pass, revision.leftovers);
  const retries = [
    remainingMs,
    desired.refreshInMs,
    pruning?.retryInMs,
    rollout.state === 'waiting' ? rollout.retryInMs : undefined,
  ];
  const retryInMs = Math.min(...retries.filter((delay) => delay !== undefined));
  return {
    state: 'installed',
    unhealthy,
    pruning: pruning?.waitingFor,
    retryInMs: Number.isFinite(retryInMs) ? retryInMs : undefined,
  };
}

async function repair(pass: Pass, revision: Revision, { objects }: Desired): ReturnType<typeof rollOut> {
  const { runtime, deployment, scope, writes } = pass;
  const earlier = writes.length;
  try {
    return await rollOut(scope, objects, { installed: true });
  } catch (error) {
    // Perhaps the objects went with their namespace. The retry will then find it there.
    await ensureInstallNamespace(pass, revision, objects);
    throw error;
  } finally {
    const repairs = writes.slice(earlier);
    for (const { ref } of repairs) runtime.metrics.repairs.inc({ kind: ref.kind });
    const lines = repairs.map(
      ({ ref, action }) => `${action === 'created' ? 'Re-created' : 'Restored'} ${describeRef(ref)}`,
    );
    if (lines.length > 0) await runtime.events.record(deployment, 'Repaired', summarize(lines.sort(), '; '));
  }
}

async function prune(pass: Pass, refs: Removable[]): Promise<Waiting | undefined> {
  const { runtime, deployment, history, scope } = pass;
  const removal = await removeObjects(scope, refs, retentionPolicy(deployment, runtime.store.namespace));
  if (removal.state === 'waiting') return removal;
  await announceKept(pass, removal.kept);
  await history.changeLatest({ pruned: true });
  return undefined;
}

async function goBack(pass: Pass, entry: Entry, revision: Revision): Promise<Convergence> {
  const goodEntry = lastGoodEntry(pass.history.ledger);
  const goodRevision = await pass.history.revisionOf(goodEntry);
  if (!goodEntry || !goodRevision) return { state: 'failed', failure: entry.failure ?? '' };
  await appendRollback(pass, { entry, revision }, { entry: goodEntry, revision: goodRevision });
  return converge(pass);
}

/** Two installs that each hold part of what the other needs would wait for ever, so a loser lets go of its part. */
async function withdraw(pass: Pass, entry: Entry, revision: Revision): Promise<Convergence> {
  const wait = entry.pruned ? undefined : await prune(pass, inventoryOf(entry, revision));
  return wait ?? { state: 'error', error: new Error(entry.failure) };
}

function probationLeft({ deployment }: Pass, { onProbation, createdAt }: Entry): number {
  const limit = deployment.spec.rollback?.unhealthyAfter;
  return onProbation && limit ? Date.parse(createdAt) + parseDuration(limit) - Date.now() : Infinity;
}

function notHealthyInTime({ deployment }: Pass): string {
  return `not healthy within ${deployment.spec.rollback?.unhealthyAfter} (spec.rollback.unhealthyAfter)`;
}
