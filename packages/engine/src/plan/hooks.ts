import { refOf, type KubeObject } from '@rukpak/kube';

import type { Hook } from '../changes.js';
import { hasPolicy, hooksFor, runsToCompletion, type HookEvent } from '../hooks.js';
import { HOOK_RUN_ANNOTATION, withMetadata } from '../marks.js';
import { inPhases } from '../phases.js';
import type { DeleteHooksStep, FailedHookStep, HooksStep, SyncHooksStep } from '../steps.js';
import type { Target } from '../target.js';
import { isSyncHook } from '../waves/annotations.js';
import { findNamespace } from './namespace.js';
import type { Stage } from './stage.js';

export async function* planHooks(target: Target, step: HooksStep): AsyncGenerator<Stage> {
  const { event, progress, needsNamespace } = step;
  const hooks = hooksFor(step.hooks, event);
  if (hooks.length === 0 || progress > hooks.length) return;
  if (needsNamespace !== undefined) {
    const namespace = await findNamespace(target.client, needsNamespace);
    if (!namespace || namespace.metadata.deletionTimestamp) return;
  }

  for (const [index, hook] of hooks.entries()) {
    if (index < progress) continue;
    // Applying any other kind again changes nothing, until the clean-up below has deleted it.
    const mustNotRepeat = runsToCompletion(hook) || index === hooks.length - 1;
    yield {
      decisions: [runOf(hook, index, step)],
      checkpoint: mustNotRepeat ? { event, progress: index + 1 } : undefined,
    };
  }
  yield* deletions(hooks, event, 'hook-succeeded');
  yield { decisions: [], checkpoint: { event, progress: hooks.length + 1 } };
}

export async function* planSyncHooks(step: SyncHooksStep): AsyncGenerator<Stage> {
  const { hooks, all, checkpoint } = step;
  const runsOf = (group: KubeObject[]): Hook[] => group.map((hook) => runOf(hook, all.indexOf(hook), step));
  for (const phase of inPhases(hooks.filter((hook) => !runsToCompletion(hook)))) yield { decisions: runsOf(phase) };
  yield { decisions: runsOf(hooks.filter(runsToCompletion)), checkpoint };
}

export async function* planHookDeletions({ spent }: DeleteHooksStep): AsyncGenerator<Stage> {
  for (const { ref, event } of spent) yield { decisions: [{ type: 'hook', does: 'delete', ref, event }] };
}

export async function* planFailedHook({ hooks, event, index }: FailedHookStep): AsyncGenerator<Stage> {
  const due = hooksFor(hooks, event);
  yield* deletions(due.slice(index, index + 1), event, 'hook-failed');
  // Argo CD leaves the others until a sync has succeeded, and those of the same wave may still be running.
  const succeeded = due.slice(0, index).filter((hook) => !isSyncHook(hook));
  yield* deletions(succeeded, event, 'hook-succeeded');
}

function runOf(hook: KubeObject, index: number, { event, runId, timeoutMs }: HooksStep | SyncHooksStep): Hook {
  const manifest = withMetadata(hook, { annotations: { [HOOK_RUN_ANNOTATION]: `${runId}/${event}` } });
  return { type: 'hook', does: 'run', ref: refOf(hook), event, manifest, index, timeoutMs };
}

function deletions(hooks: KubeObject[], event: HookEvent, policy: string): Stage[] {
  return hooks
    .filter((hook) => hasPolicy(hook, policy))
    .reverse()
    .map((hook) => ({ decisions: [{ type: 'hook', does: 'delete', ref: refOf(hook), event }] }));
}
