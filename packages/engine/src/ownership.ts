import { NAMESPACE, describeRef, isKind, refOf, type KubeObject } from '@rukpak/kube';

import { RolloutError } from './errors.js';
import { ownedFields } from './managed-fields.js';
import { SHARED_ANNOTATION, annotationOf } from './marks.js';
import type { Scope } from './scope.js';

export type Holder = 'us' | 'another' | 'nobody';
export type Claim = 'update' | 'adopt' | 'borrow' | 'conflict';

export interface Situation {
  holder: Holder;
  adopt: boolean;
  isNamespace: boolean;
  /** We want it as a shared CRD. */
  wantShared: boolean;
  /** It was installed as one. */
  isShared: boolean;
}

/** What to do with an object that exists. To borrow is to use it as it is. */
export function decideClaim({ holder, adopt, isNamespace, wantShared, isShared }: Situation): Claim {
  if (holder === 'us') return 'update';
  if (wantShared) return holder === 'another' && !isShared ? 'borrow' : 'update';
  if (holder === 'nobody' && adopt) return 'adopt';
  return isNamespace ? 'borrow' : 'conflict';
}

export function ownerLabelOf(scope: Scope, live: KubeObject): string | undefined {
  return live.metadata.labels?.[scope.tracker.labelling.ownerLabel];
}

/** `installed` says that we have applied this object before, so that a missing label is an edit to undo. */
export async function holderOf(scope: Scope, live: KubeObject, installed: boolean): Promise<Holder> {
  const label = ownerLabelOf(scope, live);
  if (label === scope.owner) return 'us';
  // All deployments apply as one field manager, so the fields say nothing about what a departed one left.
  if (label) return (await scope.ownerExists(label)) ? 'another' : 'nobody';
  return installed && ownedFields(live) && !annotationOf(live, SHARED_ANNOTATION) ? 'us' : 'nobody';
}

/** Throws on a conflict. */
export async function claim(
  scope: Scope,
  manifest: KubeObject,
  live: KubeObject,
  installed: boolean,
): Promise<Exclude<Claim, 'conflict'>> {
  const holder = await holderOf(scope, live, installed);
  const decision = decideClaim({
    holder,
    adopt: scope.adopt,
    isNamespace: isKind(manifest, NAMESPACE),
    wantShared: annotationOf(manifest, SHARED_ANNOTATION) !== undefined,
    isShared: annotationOf(live, SHARED_ANNOTATION) !== undefined,
  });
  if (decision !== 'conflict') return decision;
  const problem =
    holder === 'another'
      ? `is owned by BundleDeployment "${ownerLabelOf(scope, live)}": remove it from one of the two bundles`
      : 'already exists and is not owned by a BundleDeployment: set spec.adopt to take it over, or delete it';
  throw new RolloutError('conflict', `${describeRef(refOf(manifest))} ${problem}`);
}
