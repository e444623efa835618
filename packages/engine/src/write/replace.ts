import { isDeepStrictEqual } from 'node:util';

import { CRD, Failure, NAMESPACE, describeRef, fieldAt, groupKindOf, hasStatus, isKind } from '@rukpak/kube';
import { messageOf, recordsAt, refOf, type KubeClient, type KubeObject } from '@rukpak/kube';

import { isRefusal } from '../errors.js';
import type { Update } from '../fields/overlay.js';
import { withoutPaths, type Path } from '../fields/paths.js';
import { RECREATE_ANNOTATION, annotationOf } from '../marks.js';
import { OwnedClaims } from '../owned-claims.js';
import { updateObject } from './update.js';

/** Whether the object may be replaced, cannot be updated, and would be accepted anew. Only one that may be costs a request. */
export async function needsReplacing(client: KubeClient, update: Update): Promise<boolean> {
  const { object, live } = update;
  // The live object's word counts too, or a rollback could not undo a replacement.
  const allowed = [object, live].some((version) => annotationOf(version, RECREATE_ANNOTATION) === 'true');
  if (!allowed && staysHeadless(update)) throw refusal(object, 'spec.clusterIP: "None" cannot be removed');
  if (!allowed || holdsData(object)) return false;
  const isRefused =
    staysHeadless(update) || (await updateObject(client, update, { dryRun: true }).then(() => false, isRefusal));
  if (!isRefused) return false;
  await checkReplacement(client, update);
  await refuseLossOfClaims(client, update);
  return true;
}

/** The claims and Pods of a StatefulSet that owns its claims are left for its successor. */
export async function deleteToRecreate(client: KubeClient, { object, live }: Update): Promise<void> {
  const orphans = ownsItsClaims(live) || (await new OwnedClaims(client).of(live)).length > 0;
  await client.delete(refOf(object), { uid: live.metadata.uid, ...(orphans && { propagationPolicy: 'Orphan' }) });
}

/** Adds the remedy to the refusal of an update that a new object would not meet. Any other error is returned as it is. */
export async function withRemedy(client: KubeClient, update: Update, error: unknown): Promise<unknown> {
  const isAboutTheChange = isRefusal(error) && (await checkReplacement(client, update).then(Boolean, () => false));
  // The server quotes the whole of an immutable value, which may be a Pod template.
  const cause = messageOf(error).replace(/Invalid value: .{200,}?: (?=field is immutable)/gs, '');
  return isAboutTheChange ? refusal(update.object, cause) : error;
}

function refusal(object: KubeObject, cause: string): Failure {
  const remedy = holdsData(object)
    ? `A ${object.kind} is never replaced, because data would go with it: keep the old value, which is the one in the cluster`
    : `Keep the old value, or annotate the object with ${RECREATE_ANNOTATION}: "true" to have it replaced`;
  return new Failure('Rejected', `${describeRef(refOf(object))}: ${cause}. ${remedy}`);
}

/** The server accepts a headless Service without its `clusterIP: None`, and puts that back without a word. */
function staysHeadless({ object, live, former = [] }: Update): boolean {
  const isHeadless = (version: KubeObject): boolean => fieldAt(version, 'spec', 'clusterIP') === 'None';
  const needsAddress = !fieldAt(object, 'spec', 'clusterIP') && fieldAt(object, 'spec', 'type') !== 'ExternalName';
  return groupKindOf(object) === 'Service' && needsAddress && isHeadless(live) && former.some(isHeadless);
}

function ownsItsClaims(live: KubeObject): boolean {
  return fieldAt(live, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete';
}

/** Only a StatefulSet with the same selector is known to take over what its predecessor leaves. */
async function refuseLossOfClaims(client: KubeClient, { object, live }: Update): Promise<void> {
  const isStatefulSet = groupKindOf(object) === 'StatefulSet.apps';
  const selects = (version: KubeObject): unknown => fieldAt(version, 'spec', 'selector');
  if (isStatefulSet && isDeepStrictEqual(selects(object), selects(live))) return;
  const [claim] = await new OwnedClaims(client).of(live);
  if (!claim && !ownsItsClaims(live)) return;
  const remedy = isStatefulSet
    ? 'first set its persistentVolumeClaimRetentionPolicy.whenDeleted to Retain, in an upgrade of its own'
    : 'keep the old value, or first take the owner reference off the claim';
  const loss = `${claim ? describeRef(claim) : 'its claims'} would be deleted with it`;
  throw new Failure('Rejected', `${describeRef(refOf(object))} is not replaced, because ${loss}: ${remedy}`);
}

/** Throws unless the object would be accepted once the live one is gone. */
async function checkReplacement(client: KubeClient, { object, live }: Update): Promise<true> {
  const refusalOf = (candidate: KubeObject): Promise<unknown> =>
    client.create(withoutPaths(candidate, heldBy(live, candidate)), { dryRun: true, strict: true }).then(
      () => undefined,
      // Admission and validation come before the name check, so "already exists" proves that the rest is in order.
      (error: unknown) => (hasStatus(error, 409) ? undefined : error),
    );
  const refused = await refusalOf(object);
  if (!refused) return true;
  // A quota that is full refuses a twin of the live object in the very same words, and will have room for this one.
  const twin = { ...live, metadata: object.metadata };
  if (hasStatus(refused, 403) && /exceeded quota/.test(refused.message)) {
    if (messageOf(await refusalOf(twin)) === refused.message) return true;
  }
  throw refused;
}

/** Values that only one object in the cluster may have, and that the live one will give up. */
function heldBy(live: KubeObject, object: KubeObject): Path[] {
  const same = (...paths: Path[]): Path[] =>
    paths.filter((path) => fieldAt(live, ...path) === fieldAt(object, ...path));
  if (groupKindOf(object) === 'PriorityClass.scheduling.k8s.io') return same(['globalDefault']);
  if (groupKindOf(object) !== 'Service') return [];
  const nodePorts = recordsAt(live, 'spec', 'ports').map(({ nodePort }) => nodePort);
  const isHeadless = fieldAt(object, 'spec', 'clusterIP') === 'None';
  return [
    ...same(['spec', 'healthCheckNodePort']),
    ...(isHeadless ? [] : same(['spec', 'clusterIP']).flatMap((path) => [path, ['spec', 'clusterIPs']])),
    ...recordsAt(object, 'spec', 'ports').flatMap(({ nodePort }, index) =>
      nodePorts.includes(nodePort) ? [['spec', 'ports', index, 'nodePort']] : [],
    ),
  ];
}

function holdsData(object: KubeObject): boolean {
  return isKind(object, CRD) || isKind(object, NAMESPACE) || object.kind === 'PersistentVolumeClaim';
}
