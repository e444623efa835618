import { hooksFor } from '@rukpak/engine';
import { ARGO_OPTIONS, hasNeedlessNamespace, isBuiltIn, waveOf, wordsOf } from '@rukpak/engine/internal';
import { refOf, type KubeObject, type ObjectRef, type Served } from '@rukpak/kube';

import { without, type Revision } from '../revision.js';

/** Tells which custom resources may be of a kind that something installed before them, such as an operator, defines. */
export function mayComeLater(
  objects: readonly KubeObject[],
  hooks: readonly KubeObject[],
): (object: KubeObject) => boolean {
  const firstWave = objects.reduce((lowest, object) => Math.min(lowest, waveOf(object)), Infinity);
  const [afterSync, beforeSync] = [new Set(hooksFor(hooks, 'PostSync')), hooksFor(hooks, 'PreSync')];
  return (object) =>
    !isBuiltIn(object) &&
    (wordsOf(object, ARGO_OPTIONS).includes('SkipDryRunOnMissingResource=true') ||
      afterSync.has(object) ||
      (!beforeSync.includes(object) && waveOf(object) > firstWave));
}

/** Takes the namespace from the objects whose assumed kind has turned out to have none. */
export function withSettledScopes(revision: Revision, served: Served): Revision {
  const settleRef = <Ref extends ObjectRef>(ref: Ref): Ref =>
    hasNeedlessNamespace(served, ref) ? { ...ref, namespace: undefined } : ref;
  const settle = (object: KubeObject): KubeObject => {
    const { namespace: _assumed, ...metadata } = object.metadata;
    return hasNeedlessNamespace(served, refOf(object)) ? { ...object, metadata } : object;
  };
  const objects = revision.objects.map(settle);
  // While their kind was not served, two revisions may have known one object by different keys.
  const leftovers = without(revision.leftovers.map(settleRef), objects.map(refOf));
  return { ...revision, objects, hooks: revision.hooks.map(settle), leftovers };
}
