import { Failure, NAMESPACE, describeRef, groupKindOf, isKind, refOf, type KubeObject } from '@rukpak/kube';

import { isControlPlane, needsTakeOver, ownedFields } from './managed-fields.js';
import { isShared, ownerOf } from './marks.js';
import type { Target } from './target.js';

const IN_EVERY_NAMESPACE = [
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'ConfigMap/openshift-service-ca.crt',
];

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
  if (wantShared && isShared) return 'update';
  if (holder === 'nobody' && adopt) return 'adopt';
  return isNamespace || wantShared ? 'borrow' : 'conflict';
}

export function ownerLabelOf(target: Target, live: KubeObject): string | undefined {
  return ownerOf(live, target.tracker.labelling);
}

/** `installed` says that we have applied this object before, so that a missing label is an edit to undo. */
export async function holderOf(target: Target, live: KubeObject, installed: boolean): Promise<Holder> {
  const label = ownerLabelOf(target, live);
  if (label === target.owner.id) return 'us';
  // All deployments apply as one field manager, so the fields say nothing about what a departed one left.
  if (label) return (await target.ownerExists(label, refOf(live))) ? 'another' : 'nobody';
  return installed && ownedFields(live) && !isShared(live) ? 'us' : 'nobody';
}

/** What we may do with the live object, or the conflict that forbids it. */
export async function claimOn(
  target: Target,
  manifest: KubeObject,
  live: KubeObject,
  installed: boolean,
): Promise<Exclude<Claim, 'conflict'> | Failure> {
  let holder = await holderOf(target, live, installed);
  const mayBorrow = !target.adopt && (isKind(manifest, NAMESPACE) || isShared(manifest));
  if (holder === 'another' && !mayBorrow && (await target.hasLetGo?.(ownerLabelOf(target, live) ?? '', refOf(live))))
    holder = 'nobody';
  const decision = decideClaim({
    holder,
    adopt: target.adopt || (holder === 'nobody' && (await cameWithOurNamespace(target, live))),
    isNamespace: isKind(manifest, NAMESPACE),
    wantShared: isShared(manifest),
    isShared: isShared(live),
  });
  if (decision !== 'conflict') return decision;
  const problem =
    holder === 'another'
      ? `is owned by ${describeOwner(target, live)}: remove it from one of the two bundles`
      : 'already exists and is not owned by a BundleDeployment: set spec.adopt to take it over, or delete it';
  return new Failure('Conflict', `${describeRef(refOf(manifest))} ${problem}`);
}

function describeOwner({ tracker: { labelling } }: Target, live: KubeObject): string {
  const [kind] = Object.keys(labelling.common).map((label) => live.metadata.labels?.[label]);
  return `${kind?.endsWith('BundleDeployment') ? kind : 'BundleDeployment'} "${live.metadata.labels?.[labelling.ownerLabel]}"`;
}

export function isMadeByControlPlane(object: KubeObject): boolean {
  const { name, managedFields = [] } = object.metadata;
  const kind = groupKindOf(object);
  if (kind === 'Endpoints') return managedFields.every(({ manager }) => manager === 'kube-controller-manager');
  return IN_EVERY_NAMESPACE.includes(`${kind}/${name}`);
}

/** The control plane is quicker than we are at putting these into a Namespace that we have made. */
async function cameWithOurNamespace(target: Target, live: KubeObject): Promise<boolean> {
  const { namespace: name, managedFields = [] } = live.metadata;
  if (!name || !isMadeByControlPlane(live) || !managedFields.every(({ manager }) => isControlPlane(manager)))
    return false;
  const namespace = await target.tracker.client.get({ ...NAMESPACE, name }, { metadataOnly: true });
  return (
    namespace !== undefined && !needsTakeOver(namespace) && (await holderOf(target, namespace, false)) !== 'another'
  );
}
