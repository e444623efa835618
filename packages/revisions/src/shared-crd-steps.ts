import { kindDefinedBy, type Step } from '@rukpak/engine';
import { isShared } from '@rukpak/engine/internal';
import { groupKindOf, type KubeObject } from '@rukpak/kube';

import type { Revision } from './revision.js';

type ApplyStep = Step & { type: 'apply' };

/** A hook may need a shared CRD, so those that could not be created before the render are created before any hook. */
export function deferredCrdSteps({ defersCrds, objects }: Revision): Step[] {
  return defersCrds ? [{ type: 'createSharedCrds', objects: objects.filter(isShared) }] : [];
}

/** Moves the shared CRDs ahead of the hooks that precede the apply, because those may use a field that a CRD gains. */
export function withSharedCrdsFirst(
  apply: ApplyStep,
  hooks: readonly KubeObject[],
): { beforeHooks: Step[]; rest: ApplyStep } {
  const { objects: whole, undoes } = apply;
  const shared = whole.filter(isShared);
  // A rollback applies all that it can, which a failure in a step of its own would prevent.
  if (undoes || hooks.length === 0 || shared.length === 0) return { beforeHooks: [], rest: apply };
  const hookKinds = new Set(hooks.map(groupKindOf));
  return {
    beforeHooks: [
      { ...apply, whole, objects: shared },
      { type: 'awaitCrds', crds: shared.filter((crd) => hookKinds.has(kindDefinedBy(crd))) },
    ],
    rest: { ...apply, whole, objects: whole.filter((object) => !isShared(object)) },
  };
}
