import { CRD, NAMESPACE, describeRef, groupKindOf, isKind, refOf, type KubeObject } from '@rukpak/kube';

import { RolloutError, explain } from './errors.js';
import { annotationOf, manifestHash, withMetadata } from './marks.js';
import type { Observation } from './observation.js';
import { claim, holderOf } from './ownership.js';
import { deleteObject } from './remove.js';
import { waiting, type Scope, type Waiting } from './scope.js';
import { syncObject } from './sync-object.js';

const RUN_ANNOTATION = 'core.rukpak.io/hook-run';

export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade' | 'rollback' | 'delete'}`;

export interface HookRun {
  event: HookEvent;
  /** Tells this run's objects from those that an earlier one left. */
  id: string;
  timeoutMs: number;
  /** What `save` was last given; 0 at first. */
  progress: number;
  save(progress: number): Promise<void>;
}

export class HookFailure extends RolloutError {
  constructor(
    message: string,
    /** Carries out the delete policies. Call it once the failure is recorded, or the hook would run again. */
    readonly cleanUp: () => Promise<void>,
  ) {
    super('invalid', message);
  }
}

const listed = (hook: KubeObject, annotation: string): string[] =>
  (annotationOf(hook, annotation) ?? '')
    .split(',')
    .map((word) => word.trim().toLowerCase())
    .filter(Boolean);
const weightOf = (hook: KubeObject): number =>
  Number.parseInt(annotationOf(hook, 'helm.sh/hook-weight') ?? '', 10) || 0;
const runsToCompletion = (hook: KubeObject): boolean => ['Job.batch', 'Pod'].includes(groupKindOf(hook));

function hasPolicy(hook: KubeObject, policy: string): boolean {
  const policies = listed(hook, 'helm.sh/hook-delete-policy');
  // Whatever a hook's policy says, data would go with these.
  if (isKind(hook, CRD) || isKind(hook, NAMESPACE)) return false;
  if (policies.length > 0) return policies.includes(policy);
  return policy === 'before-hook-creation' && hook.kind !== 'PersistentVolumeClaim';
}

/** False for a test hook, which is never created. */
export function isLifecycleHook(hook: KubeObject): boolean {
  return listed(hook, 'helm.sh/hook').some((event) => /^(pre|post)-/.test(event));
}

/** In Helm's order: by weight, then by name. */
export function hooksFor(hooks: readonly KubeObject[], event: HookEvent): KubeObject[] {
  const byName = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return hooks
    .filter((hook) => listed(hook, 'helm.sh/hook').includes(event))
    .sort((a, b) => weightOf(a) - weightOf(b) || byName(a.metadata.name, b.metadata.name));
}

/** Runs the event's hooks one at a time, resuming from the saved progress. Undefined once they have all succeeded. */
export async function runHooks(scope: Scope, all: readonly KubeObject[], run: HookRun): Promise<Waiting | undefined> {
  const stamp = { annotations: { [RUN_ANNOTATION]: `${run.id}/${run.event}` } };
  const hooks = hooksFor(all, run.event).map((hook) => withMetadata(hook, stamp));
  if (hooks.length === 0 || run.progress > hooks.length) return undefined;

  for (const [index, hook] of hooks.entries()) {
    if (index < run.progress) continue;
    const result = await runHook(scope, hook, run).catch((error: unknown) => {
      throw explain(refOf(hook), error);
    });
    if (result.state === 'waiting') return result;
    if (result.state === 'failed') {
      throw new HookFailure(`${run.event} hook ${describeRef(refOf(hook))} ${result.why}`, async () => {
        await deleteByPolicy(scope, [hook], 'hook-failed');
        await deleteByPolicy(scope, hooks.slice(0, index), 'hook-succeeded');
      });
    }
    // Applying any other kind again changes nothing, until the clean-up below has deleted it.
    if (runsToCompletion(hook) || index === hooks.length - 1) await run.save(index + 1);
  }
  await deleteByPolicy(scope, hooks, 'hook-succeeded');
  await run.save(hooks.length + 1);
  return undefined;
}

type HookResult = { state: 'succeeded' } | { state: 'failed'; why: string } | Waiting;

async function runHook(scope: Scope, hook: KubeObject, run: HookRun): Promise<HookResult> {
  const ref = refOf(hook);
  const { interest, seen } = await scope.tracker.look(scope.owner, ref);
  const live = await scope.client.get(ref);
  const isThisRun = (observation?: Observation): boolean => observation?.hash === manifestHash(hook);

  if (runsToCompletion(hook)) {
    const observation = live ? scope.tracker.remember(live) : (interest.last ?? seen);
    if (isThisRun(observation) && observation?.outcome === 'succeeded') return { state: 'succeeded' };
    if (isThisRun(observation) && observation?.outcome === 'failed') {
      const detail = observation.ailment?.state === 'Failed' ? ` (${observation.ailment.detail})` : '';
      return { state: 'failed', why: `failed${detail}: see its logs` };
    }
    // It has gone, and the watch has yet to tell how it ended.
    if (!live && isThisRun(seen) && !interest.last) return waiting(`${run.event} hook ${describeRef(ref)}`, 1000);
    if (live && isThisRun(observation)) {
      const remainingMs = Date.parse(live.metadata.creationTimestamp ?? '') + run.timeoutMs - Date.now();
      if (remainingMs > 0) return waiting(`${run.event} hook ${describeRef(ref)}`, remainingMs);
      return {
        state: 'failed',
        why: `did not finish within ${run.timeoutMs / 1000}s: see its logs, or raise --hook-timeout`,
      };
    }
  }

  // A finished Job cannot be run again in place, so it is replaced whatever its policy.
  const replace = runsToCompletion(hook) || hasPolicy(hook, 'before-hook-creation');
  if (live && replace && !isThisRun(scope.tracker.remember(live))) {
    await claim(scope, hook, live, false);
    const wait = await deleteObject(scope, ref, live);
    if (wait) return wait;
  }
  interest.intactAt = undefined;
  interest.last = undefined;
  const synced = await syncObject(scope, hook, { installed: false });
  if (synced.state === 'waiting') return synced;
  const unfinished = runsToCompletion(hook) || (isKind(hook, CRD) && synced.observation?.ailment);
  return unfinished
    ? waiting(`${run.event} hook ${describeRef(ref)}`, Math.min(run.timeoutMs, 10_000))
    : { state: 'succeeded' };
}

async function deleteByPolicy(scope: Scope, hooks: KubeObject[], policy: string): Promise<void> {
  for (const hook of hooks.filter((candidate) => hasPolicy(candidate, policy)).reverse()) {
    const live = await scope.client.get(refOf(hook), { metadataOnly: true });
    if (live && (await holderOf(scope, live, false)) === 'us')
      await scope.client.delete(refOf(hook), { uid: live.metadata.uid });
  }
}
