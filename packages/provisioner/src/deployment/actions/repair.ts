import { isDeepStrictEqual } from 'node:util';

import { execute, plan, type Outcome } from '@rukpak/engine';
import { assessHealth, indexObjects, planFromIndex } from '@rukpak/engine/internal';
import type { Entry, Results } from '@rukpak/lifecycle';
import { namespaceSteps, repairSteps } from '@rukpak/revisions';

import type { Context, Performers } from '../context.js';
import { reportRepairs } from './change-events.js';
import { loadedRevision, summaryOf } from './records.js';
import { executionOf, supplemented } from './rollout.js';

export const repairActions: Performers<'repair' | 'assessHealth'> = {
  repair: async (context, { entry }) => (await repairByIndex(context, entry)) ?? repairByManifests(context, entry),

  async assessHealth(context, { entry }) {
    const { objects } = await loadedRevision(context, entry);
    return assessHealth(context.target, objects, context.history.ledger.failedJobs);
  },
};

/** At rest the revision need not be read. Undefined if there is no current index of it, or if an object may have drifted. */
async function repairByIndex(context: Context, entry: Entry): Promise<Results['repair'] | undefined> {
  const { installed } = context.memory;
  if (installed?.id !== entry.id) return undefined;
  const { state, refreshAt } = installed.supplement;
  const isDue = refreshAt !== undefined && refreshAt.getTime() <= Date.now();
  if (isDue || !isDeepStrictEqual(state, context.history.ledger.supplement)) return undefined;
  const atRest = await planFromIndex(context.target, installed.index);
  if (!atRest) return undefined;
  const outcome = await execute(atRest);
  await reportRepairs(context, outcome.made);
  return resultOf(outcome, refreshAt);
}

async function repairByManifests(context: Context, entry: Entry): Promise<Results['repair']> {
  const { history, memory, runner, target } = context;
  const { refreshAt, ...revision } = await supplemented(context, await loadedRevision(context, entry));
  // What a format fills in, and the scope of a kind that was not served, may change without a new revision.
  const mayChange = (runner.format.supplement && !runner.format.supplementIsStable) || revision.assumedKinds;
  const index = mayChange ? undefined : indexObjects(revision.objects);
  const supplement = { state: history.ledger.supplement, refreshAt };
  memory.installed = index && { id: entry.id, summary: summaryOf(revision), index, supplement };
  const { failedJobs = {} } = history.ledger;
  let outcome = await execute(plan(target, repairSteps(revision, failedJobs)));
  await reportRepairs(context, outcome.made);
  if (outcome.state === 'done' && !isDeepStrictEqual(outcome.failedJobs, failedJobs))
    await history.change({ failedJobs: outcome.failedJobs });
  if (outcome.state === 'failed') {
    // Perhaps the objects went with their namespace. The retry will then find it there.
    const namespace = await execute(plan(target, namespaceSteps(context, revision)));
    if (namespace.state === 'failed') outcome = namespace;
  }
  return resultOf(outcome, refreshAt);
}

function resultOf(outcome: Outcome, refreshAt: Date | undefined): Results['repair'] {
  return { ...executionOf(outcome), refreshInMs: refreshAt && refreshAt.getTime() - Date.now() };
}
