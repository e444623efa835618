import { refOf, type KubeObject } from '@rukpak/kube';

import { SYNC_PHASES, hasPolicy, hooksFor, runsToCompletion, type SyncPhase } from '../hooks.js';
import type { ApplyStep, Step } from '../steps.js';
import { describeWave, inWaves, type Wave } from './order.js';

export interface HookRun {
  /** Those that are not Argo CD's are left out. */
  hooks: readonly KubeObject[];
  /** Tells this run's objects from those that an earlier run left. */
  runId: string;
  timeoutMs: number;
  /** From the last checkpoint of this run; 0 at first. */
  progress: number;
}

/** One apply, divided into Argo CD's phases and waves, with their hooks. Its checkpoints have the event `Sync`. */
export function syncSteps(apply: ApplyStep, run: HookRun): Step[] {
  const waves = inWaves(apply.objects, run.hooks, SYNC_PHASES);
  const hasOrder = waves.length > 1 || waves.some(({ hooks }) => hooks.length > 0);
  return hasOrder ? stepsOf(waves, 'Sync', run, apply) : [apply];
}

/** The hooks that run once a sync has failed. Their checkpoints have the event `SyncFail`. */
export function syncFailSteps(run: HookRun): Step[] {
  return stepsOf(inWaves([], run.hooks, ['SyncFail']), 'SyncFail', run);
}

/** A wave has two checkpoints: its Jobs have succeeded, and all of it is healthy. Neither is asked about twice. */
function stepsOf(waves: readonly Wave[], event: SyncPhase, run: HookRun, apply?: ApplyStep): Step[] {
  const { runId, timeoutMs, progress } = run;
  const steps = waves.flatMap((current, index): Step[] => {
    const { phase, objects, hooks } = current;
    const [wave, jobsDone, passed] = [describeWave(current), 2 * index + 1, 2 * index + 2];
    const part = apply && objects.length > 0 ? [{ ...apply, objects, whole: apply.whole ?? apply.objects }] : [];
    if (progress >= passed) return part.map((step) => ({ ...step, type: 'passedWave' }));

    const all = hooksFor(run.hooks, phase);
    const due = hooks.filter((hook) => progress < jobsDone || !runsToCompletion(hook));
    const checkpoint = due.some(runsToCompletion) ? { event, progress: jobsDone } : undefined;
    const refs = [...objects, ...hooks].map(refOf);
    const isAwaited = index < waves.length - 1 || hooks.length > 0;
    return [
      ...part.map((step) => ({ ...step, wave })),
      { type: 'syncHooks', wave, hooks: due, all, event: phase, runId, timeoutMs, checkpoint },
      ...(isAwaited ? [{ type: 'awaitHealth', wave, refs, checkpoint: { event, progress: passed } } as const] : []),
    ];
  });
  // As in Argo CD, these stay to the end of the whole sync, so that a later hook can use what an earlier one made.
  const spent = waves.flatMap(({ phase, hooks }) =>
    hooks.filter((hook) => hasPolicy(hook, 'hook-succeeded')).map((hook) => ({ ref: refOf(hook), event: phase })),
  );
  return [...steps, { type: 'deleteHooks', spent: spent.reverse() }];
}
