import type { KubeObject } from '@rukpak/kube';

import type { AwaitHealthStep, Step } from '../steps.js';
import type { Target } from '../target.js';
import { planApply } from './apply.js';
import { planFailedHook, planHookDeletions, planHooks, planSyncHooks } from './hooks.js';
import { planNamespace } from './namespace.js';
import { planRemoval } from './removal.js';
import { planAwaitCrds, planSharedCrds } from './shared-crds.js';
import type { Stage } from './stage.js';

export interface Plan {
  target: Target;
  /** A stage is worked out when it is asked for, so that it sees what the stages before it have done. */
  parts: { step: Step; stages: AsyncIterable<Stage> }[];
  /** The values of the Secrets among these must appear in no message. */
  manifests: readonly KubeObject[];
}

/** Compares the steps with the cluster. It writes nothing: give the result, once, to `execute` or to `preview`. */
export function plan(target: Target, steps: readonly Step[]): Plan {
  const pruned = new Set<string>();
  const stagesOf = (step: Step): AsyncIterable<Stage> => {
    switch (step.type) {
      case 'namespace':
        return planNamespace(target, step);
      case 'hooks':
        return planHooks(target, step);
      case 'syncHooks':
        return planSyncHooks(step);
      case 'deleteHooks':
        return planHookDeletions(step);
      case 'awaitHealth':
        return planAwaitHealth(step);
      case 'failedHook':
        return planFailedHook(step);
      case 'apply':
      case 'passedWave':
      case 'repair':
        return planApply(target, step);
      case 'createSharedCrds':
        return planSharedCrds(target, step);
      case 'awaitCrds':
        return planAwaitCrds(target, step);
      case 'remove':
        return planRemoval(target, step, pruned);
    }
  };
  return {
    target,
    parts: steps.map((step) => ({ step, stages: stagesOf(step) })),
    manifests: steps.flatMap((step) => ('objects' in step ? step.objects : 'hooks' in step ? step.hooks : [])),
  };
}

/** It has no change. Only `execute` waits, so that a preview shows the later waves too. */
async function* planAwaitHealth({ checkpoint }: AwaitHealthStep): AsyncGenerator<Stage> {
  yield { decisions: [], checkpoint };
}
