import {
  CRD,
  NAMESPACE,
  NoSuchKindError,
  describeRef,
  fieldAt,
  groupKindOf,
  hasStatus,
  isKind,
  messageOf,
  refOf,
  type Kind,
  type KubeClient,
  type KubeObject,
  type ListOptions,
} from '@rukpak/kube';

import { instanceKind } from './crd-safety.js';
import { isServing, requireCompleteDiscovery } from './discovery-lag.js';
import { ADOPTED_ANNOTATION, RESOURCE_POLICY_ANNOTATION, SHARED_ANNOTATION, annotationOf } from './marks.js';

// What the control plane and leader elections leave in any namespace. None of it is anybody's data.
const INCIDENTAL_KINDS = ['Event', 'Event.events.k8s.io', 'Lease.coordination.k8s.io', 'PodMetrics.metrics.k8s.io'];
const INCIDENTAL_OBJECTS = [
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'ConfigMap/openshift-service-ca.crt',
];

export interface RetentionPolicy {
  /** Also delete what would be kept for its data. */
  purge: boolean;
  /** Never deleted, not even by a purge. */
  protectedNamespaces: readonly string[];
}

/** Why deleting this object could lose data; undefined if it may go. */
export async function reasonToKeep(
  client: KubeClient,
  live: KubeObject,
  policy: RetentionPolicy,
): Promise<string | undefined> {
  const isNamespace = isKind(live, NAMESPACE);
  if (isNamespace && annotationOf(live, ADOPTED_ANNOTATION)) return 'it existed before the deployment';
  if (isNamespace && policy.protectedNamespaces.includes(live.metadata.name)) return 'it is the install namespace';
  if (policy.purge) return undefined;

  if (annotationOf(live, RESOURCE_POLICY_ANNOTATION)?.trim().toLowerCase() === 'keep') {
    return `it is annotated ${RESOURCE_POLICY_ANNOTATION}: keep`;
  }
  if (annotationOf(live, SHARED_ANNOTATION)) return 'releases share it';
  const kind = groupKindOf(live);
  const isClaimed = kind === 'PersistentVolume' && fieldAt(live, 'spec', 'claimRef');
  if (kind === 'PersistentVolumeClaim' || isClaimed) return 'it holds data';
  try {
    if (isKind(live, CRD)) return await instancesOf(client, live);
    if (isNamespace) return await contentsOf(client, live.metadata.name);
    return undefined;
  } catch (error) {
    // These two do not pass with time, and what cannot be shown to be empty stays.
    const unreadable = hasStatus(error, 403) || messageOf(error).includes('conversion webhook');
    if (unreadable) return `its contents cannot be listed: ${messageOf(error)}`;
    throw error;
  }
}

async function instancesOf(client: KubeClient, crd: KubeObject): Promise<string | undefined> {
  const kind = instanceKind(crd);
  if (!kind) return 'it serves no version, so its instances cannot be listed';
  // That the kind is not found proves nothing about an established CRD: the API server may be starting.
  for await (const instance of objectsOf(client, kind, { pageSize: 1, mustExist: isServing(crd) })) {
    return `it has instances that are not the deployment's to delete, such as ${describeRef(refOf(instance))}`;
  }
  return undefined;
}

async function contentsOf(client: KubeClient, namespace: string): Promise<string | undefined> {
  const served = await client.discovery.refresh();
  const { kinds, unavailable } = served;
  // Resource metrics are computed, not stored, and theirs is the API that is most often down.
  const unknown = unavailable.find((apiVersion) => !/(^|\.)metrics\.k8s\.io\//.test(apiVersion));
  if (unknown) return `the API ${unknown} does not answer, so its contents cannot be listed`;

  const listable = [...kinds]
    .filter(([groupKind]) => !INCIDENTAL_KINDS.includes(groupKind))
    .flatMap(([, versions]) => versions.slice(0, 1))
    .filter(({ namespaced, verbs }) => namespaced && verbs.includes('list') && verbs.includes('delete'));
  const found = await Promise.all(
    listable.map(async (kind) => {
      for await (const object of objectsOf(client, kind, { namespace })) {
        if (!(await isIncidental(client, object))) return `it holds ${describeRef(refOf(object))}`;
      }
      return undefined;
    }),
  );
  const reason = found.find(Boolean);
  if (!reason) await requireCompleteDiscovery(client, served);
  return reason;
}

async function isIncidental(client: KubeClient, object: KubeObject): Promise<boolean> {
  const { name, deletionTimestamp, ownerReferences = [], managedFields = [] } = object.metadata;
  const kind = groupKindOf(object);
  if (kind === 'PersistentVolumeClaim') return false;
  if (deletionTimestamp || INCIDENTAL_OBJECTS.includes(`${kind}/${name}`)) return true;
  if (kind === 'Endpoints' && managedFields.every(({ manager }) => manager === 'kube-controller-manager')) return true;

  // A dependent goes with its owner. One in this namespace is judged itself; one outside must be gone.
  const { kinds } = await client.discovery.served();
  for (const owner of ownerReferences) {
    const resource = kinds.get(groupKindOf(owner))?.[0];
    if (
      resource &&
      !resource.namespaced &&
      (await client.get({ ...resource, name: owner.name }, { metadataOnly: true }))
    )
      return false;
  }
  return ownerReferences.length > 0;
}

async function* objectsOf(
  client: KubeClient,
  kind: Kind,
  { mustExist, ...options }: ListOptions & { mustExist?: boolean },
): AsyncGenerator<KubeObject> {
  try {
    for await (const { items } of client.pages(kind, { ...options, metadataOnly: true })) yield* items;
  } catch (error) {
    if (mustExist || !(error instanceof NoSuchKindError || hasStatus(error, 404))) throw error;
  }
}
