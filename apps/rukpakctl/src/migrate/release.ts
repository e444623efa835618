import { BUNDLE_DEPLOYMENT, HELM_PROVISIONER, type BundleDeployment } from '@rukpak/api';
import { isLifecycleHook } from '@rukpak/engine';
import { prepare } from '@rukpak/engine/internal';
import { readRelease, releaseContents, releaseMemo, type Release, type ReleaseRecord } from '@rukpak/format-helm';
import { NoSuchKindError, describeRef, isKind, keyOf, locate, refOf, requireResource } from '@rukpak/kube';
import type { KubeObject, ObjectRef, OwnerReference, Served } from '@rukpak/kube';
import { distinct, without, type Revision } from '@rukpak/revisions';

import type { Migration } from './plan.js';

/** They stand in for the owner reference on an object with `helm.sh/resource-policy: keep`. */
export const OWNER_ANNOTATIONS = ['operator-sdk/primary-resource', 'operator-sdk/primary-resource-type'];

/** What RukPak's release records say of a deployment. */
export interface Installed {
  /** Absent if no install ever succeeded. */
  running?: { release: Release; revision: Revision };
  /** Nothing was attempted since, so the objects are as that release left them. */
  undisturbed: boolean;
  /** Whatever else may exist because of RukPak, such as the objects of an upgrade that was cut off. */
  strays: ObjectRef[];
}

export function isOwnedBy({ metadata }: BundleDeployment, reference: OwnerReference): boolean {
  return isKind(reference, BUNDLE_DEPLOYMENT) && reference.name === metadata.name;
}

export async function readInstalled(
  migration: Migration,
  deployment: BundleDeployment,
  records: ReleaseRecord[],
): Promise<Installed> {
  const { client, store, warn } = migration;
  const { namespace } = store;
  // A rollback that failed leaves no record deployed.
  const good =
    records.findLast(({ status }) => status === 'deployed') ??
    records.findLast(({ status }) => status === 'superseded');
  const later = records.filter(({ version }) => version > (good?.version ?? 0));
  const served = await client.discovery.served();
  const located = (objects: KubeObject[]): ObjectRef[] =>
    objects.flatMap((object) => locate(served, object, namespace));

  const attempted: KubeObject[] = [];
  for (const record of later) {
    const { objects, hooks } = await manifestsOf(deployment, await readRelease({ cluster: client }, record));
    attempted.push(...objects, ...hooks);
  }
  if (!good) return { undisturbed: false, strays: distinct(located(attempted)) };

  const release = await readRelease({ cluster: client }, good);
  const all = await manifestsOf(deployment, release);
  const canApply = (object: KubeObject): boolean => {
    if (isServed(served, object)) return true;
    warn(
      `${describeRef(refOf(object))} of "${release.name}" is not repaired until the next upgrade: ${object.apiVersion} is not served`,
    );
    return false;
  };
  // RukPak's conversion may repeat an object. The last one is what Helm left in the cluster.
  const byKey = new Map(all.objects.filter(canApply).map((object) => [located([object]).map(keyOf).join(), object]));
  const isChart = deployment.spec.provisionerClassName === HELM_PROVISIONER;
  const { objects, hooks } = await prepare(client, {
    namespace,
    objects: [...byKey.values()],
    hooks: isChart ? all.hooks.filter((hook) => isLifecycleHook(hook) && isServed(served, hook)) : [],
  });
  const strays = distinct(
    without(located([...all.objects, ...all.hooks, ...attempted]), [...objects, ...hooks].map(refOf)),
  );
  const revision: Revision = {
    // The same in every run, so that a second one finds the chunks of the first equal.
    id: deployment.metadata.uid ?? '',
    namespace,
    objects,
    hooks,
    leftovers: [],
    // Migration deletes none of a user's objects. The next upgrade prunes these.
    spared: strays,
    inherited: [],
    memo: isChart ? await releaseMemo(release) : undefined,
  };
  return { running: { release, revision }, undisturbed: later.length === 0 && good.status === 'deployed', strays };
}

/** RukPak wrote its ownership into the manifest, from where a repair would bring it back. */
async function manifestsOf(
  deployment: BundleDeployment,
  release: Release,
): Promise<Record<'objects' | 'hooks', KubeObject[]>> {
  const contents = await releaseContents(release);
  const objects = contents.objects.map(({ object }) => object);
  for (const { metadata } of objects) {
    metadata.ownerReferences = metadata.ownerReferences?.filter((reference) => !isOwnedBy(deployment, reference));
    if (!metadata.ownerReferences?.length) delete metadata.ownerReferences;
    for (const name of OWNER_ANNOTATIONS) delete metadata.annotations?.[name];
  }
  return { objects, hooks: contents.hooks.map(({ object }) => object) };
}

/** Throws if the API's server is down, because then nothing is known. */
function isServed(served: Served, object: KubeObject): boolean {
  try {
    return Boolean(requireResource(served, object));
  } catch (error) {
    if (error instanceof NoSuchKindError) return false;
    throw error;
  }
}
