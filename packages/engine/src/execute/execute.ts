import { CRD, Failure, combineFailures, describeRef, isKind } from '@rukpak/kube';

import { isChange, type Change, type Unchanged } from '../changes.js';
import { detachWebhook } from '../crds/left-behind.js';
import { mapObjects } from '../errors.js';
import { investigate } from '../health/investigate.js';
import { describeHealthProblem } from '../health/rules.js';
import type { Plan } from '../plan/plan.js';
import type { Checkpoint, Stage } from '../plan/stage.js';
import { redact } from '../redact.js';
import type { ApplyStep, FailedHook, FailedJobs, Step } from '../steps.js';
import type { Target } from '../target.js';
import { waiting, waitingForAll, type Waiting } from '../waiting.js';
import { executeHook } from './hook.js';
import { prune } from './prune.js';
import type { ChangeResult } from './result.js';
import { replacingStuckPods } from './stuck-pods.js';
import { createNamespace, writeObject } from './write.js';

export type Outcome = { made: Change[] } &
  /** `unhealthy` has a line for each applied object that is. */
  (
    | { state: 'done'; unhealthy: string[]; failedJobs: FailedJobs }
    | Waiting
    | { state: 'failed'; failure: Failure; failedHook?: FailedHook }
  );

interface Tally {
  made: Change[];
  unhealthy: string[];
  failedJobs: Record<string, string>;
  waits: Waiting[];
  failures: Failure[];
  failedHook?: FailedHook;
}

/** Makes the plan's changes, as far as they go without waiting. It throws only what `save` throws. */
export async function execute(plan: Plan, save?: (checkpoint: Checkpoint) => Promise<void>): Promise<Outcome> {
  const tally: Tally = { made: [], unhealthy: [], failedJobs: {}, waits: [], failures: [] };
  for (const { step, stages } of plan.parts) {
    for await (const stage of orFailure(stages)) {
      await executeStage(plan.target, step, stage, tally);
      if (stopsStep(step, tally)) break;
      if (stage.checkpoint) await save?.(stage.checkpoint);
    }
    if (tally.failures.length + tally.waits.length > 0) break;
  }

  const { made, unhealthy, failedJobs, waits, failures, failedHook } = tally;
  if (failures.length === 0)
    return waits.length > 0
      ? { made, ...waitingForAll(waits) }
      : { made, state: 'done', unhealthy: unhealthy.sort(), failedJobs };
  const failure = combineFailures(failures).reworded((message) => redact(message, plan.manifests));
  return { made, state: 'failed', failure, failedHook };
}

async function* orFailure(stages: AsyncIterable<Stage>): AsyncGenerator<Stage> {
  try {
    yield* stages;
  } catch (error) {
    yield { decisions: [], failures: [Failure.from(error)] };
  }
}

async function executeStage(target: Target, step: Step, stage: Stage, tally: Tally): Promise<void> {
  const changes = stage.decisions.filter(isChange);
  const { results, failures } = await mapObjects(
    changes,
    ({ ref }) => ref,
    (change) => make(target, change),
  );
  tally.made.push(...results.flatMap(({ made }) => made ?? []));
  for (const now of [...stage.decisions, ...results.map((result) => result.now)]) {
    if (isChange(now)) continue;
    if (now.state === 'waiting') tally.waits.push(now);
    else if (step.type === 'apply' && (now.failedJob ?? now.observation?.problem))
      await noteHealth(target, step, now, tally);
  }
  tally.failures.push(...(stage.failures ?? []), ...failures);
  const [change] = changes;
  if (change?.type === 'hook' && change.does === 'run' && failures[0]?.reason === 'HookFailed')
    tally.failedHook = { event: change.event, index: change.index };
}

async function noteHealth(target: Target, step: ApplyStep, now: Unchanged, tally: Tally): Promise<void> {
  const { ref, observation, failedJob } = now;
  if (failedJob) tally.failedJobs[failedJob.hash] = failedJob.detail;
  // Only a repair's verdict is reported, and one follows every rollout.
  const problem = failedJob
    ? ({ state: 'Failed', detail: failedJob.detail } as const)
    : step.installed && observation
      ? await investigate(target, ref, observation, replacingStuckPods(target, tally.made))
      : observation?.problem;
  if (!problem) return;
  tally.unhealthy.push(describeHealthProblem(ref, problem));
  if (isKind(ref, CRD)) tally.waits.push(waiting(`${describeRef(ref)} to be established (${problem.detail})`));
}

async function make(target: Target, change: Change): Promise<ChangeResult> {
  switch (change.type) {
    case 'conflict':
      throw change.failure;
    case 'keep':
    case 'unblock':
      return { made: change, now: { state: 'unchanged', ref: change.ref } };
    case 'detach':
      await detachWebhook(target.client, change.live);
      return { made: change, now: { state: 'unchanged', ref: change.ref } };
    case 'prune':
      return prune(target, change);
    case 'hook':
      return executeHook(target, change);
    default:
      return change.wanted ? writeObject(target, change) : createNamespace(target, change);
  }
}

function stopsStep(step: Step, { waits, failures }: Tally): boolean {
  if (step.type !== 'apply') return waits.length + failures.length > 0;
  // A repair or rollback does all it can. So does a rollout that a broken webhook obstructs: a later phase may mend it.
  if (step.installed || step.undoes) return false;
  return waits.length > 0 || failures.some(({ reason }) => reason !== 'WebhookUnavailable');
}
