import { refOf, type KubeObject } from '@rukpak/kube';

import { hasPolicy, hooksFor, runsToCompletion, type HookEvent } from '../hooks.js';
import { HOOK_RUN_ANNOTATION, withMetadata } from '../marks.js';
import type { FailedHookStep, HooksStep } from '../steps.js';
import type { Target } from '../target.js';
import { findNamespace } from './namespace.js';
import type { Stage } from './stage.js';

export async function* planHooks(target: Target, step: HooksStep): AsyncGenerator<Stage> {
  const { event, runId, timeoutMs, progress, needsNamespace } = step;
  const hooks = hooksFor(step.hooks, event);
  if (hooks.length === 0 || progress > hooks.length) return;
  if (needsNamespace !== undefined) {
    const namespace = await findNamespace(target.client, needsNamespace);
    if (!namespace || namespace.metadata.deletionTimestamp) return;
  }

  for (const [index, hook] of hooks.entries()) {
    if (index < progress) continue;
    const manifest = withMetadata(hook, { annotations: { [HOOK_RUN_ANNOTATION]: `${runId}/${event}` } });
    // Applying any other kind again changes nothing, until the clean-up below has deleted it.
    const mustNotRepeat = runsToCompletion(hook) || index === hooks.length - 1;
    yield {
      decisions: [{ type: 'hook', does: 'run', ref: refOf(hook), event, manifest, index, timeoutMs }],
      checkpoint: mustNotRepeat ? { event, progress: index + 1 } : undefined,
    };
  }
  yield* deletions(hooks, event, 'hook-succeeded');
  yield { decisions: [], checkpoint: { event, progress: hooks.length + 1 } };
}

export async function* planFailedHook({ hooks, event, index }: FailedHookStep): AsyncGenerator<Stage> {
  const due = hooksFor(hooks, event);
  yield* deletions(due.slice(index, index + 1), event, 'hook-failed');
  yield* deletions(due.slice(0, index), event, 'hook-succeeded');
}

function deletions(hooks: KubeObject[], event: HookEvent, policy: string): Stage[] {
  return hooks
    .filter((hook) => hasPolicy(hook, policy))
    .reverse()
    .map((hook) => ({ decisions: [{ type: 'hook', does: 'delete', ref: refOf(hook), event }] }));
}
