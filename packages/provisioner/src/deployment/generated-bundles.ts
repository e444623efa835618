import {
  BUNDLE,
  BUNDLE_DEPLOYMENT,
  BUNDLE_FINALIZER,
  TEMPLATE_HASH_LABEL,
  ownerLabels,
  type Bundle,
  type BundleDeployment,
} from '@rukpak/api';
import { bundleName, deploymentOf, templateHash } from '@rukpak/core';
import { hasStatus, refOf, type OwnerReference } from '@rukpak/kube';

import { patchMetadata } from '../finalizers.js';
import type { Runtime } from '../runtime.js';

/** The Bundle for the template as it stands, created if there is none. */
export async function ensureBundle(runtime: Runtime, deployment: BundleDeployment): Promise<Bundle> {
  const hash = templateHash(deployment.spec.template);
  const generated = runtime.bundles.generatedBy(deployment.metadata.name);
  const bundles = await Promise.all(generated.map((bundle) => alignMetadata(runtime, deployment, bundle)));
  return (
    bundles.find((bundle) => bundle.metadata.labels?.[TEMPLATE_HASH_LABEL] === hash) ??
    create(runtime, deployment, hash)
  );
}

/** Deletes the deployment's Bundles, apart from those named. */
export async function deleteBundles(
  { client, bundles }: Runtime,
  deployment: string,
  keep: (string | undefined)[] = [],
): Promise<void> {
  for (const bundle of bundles.generatedBy(deployment)) {
    const { name, uid, deletionTimestamp } = bundle.metadata;
    if (!deletionTimestamp && !keep.includes(name)) await client.delete(refOf(bundle), { uid });
  }
}

/**
 * Whether the deployment was deleted with --cascade=orphan. The garbage collector removes that finalizer within
 * moments, even while we are down, but first it takes the owner reference off the Bundles.
 */
export async function wasOrphaned({ client, bundles }: Runtime, { metadata }: BundleDeployment): Promise<boolean> {
  if (metadata.finalizers?.includes('orphan')) return true;
  const live = await Promise.all(bundles.generatedBy(metadata.name).map((bundle) => client.get<Bundle>(refOf(bundle))));
  return live.some(
    (bundle) => bundle && !bundle.metadata.ownerReferences?.some(({ kind }) => kind === BUNDLE_DEPLOYMENT.kind),
  );
}

async function create(runtime: Runtime, deployment: BundleDeployment, hash: string): Promise<Bundle> {
  const { client, bundles, id } = runtime;
  const { metadata: template, spec } = deployment.spec.template;
  const owner = deployment.metadata.name;
  const name = bundleName(owner, hash);
  const labels = {
    ...template?.labels,
    ...shardLabels(runtime, deployment),
    ...ownerLabels(owner),
    [TEMPLATE_HASH_LABEL]: hash,
  };
  // Adding it now saves a write, but only where we know that somebody will remove it again.
  const finalizers = spec.provisionerClassName === id ? [BUNDLE_FINALIZER] : undefined;
  const metadata = {
    name,
    labels,
    annotations: template?.annotations,
    finalizers,
    ownerReferences: [referenceTo(deployment)],
  };
  let bundle: Bundle | undefined;
  try {
    bundle = await client.create({ ...BUNDLE, metadata, spec });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    bundle = await client.get<Bundle>({ ...BUNDLE, name });
    if (!bundle || deploymentOf(bundle) !== owner || bundle.metadata.labels?.[TEMPLATE_HASH_LABEL] !== hash) {
      throw new Error(`another Bundle has the name ${name}: delete it, or change a label of the template`, {
        cause: error,
      });
    }
  }
  bundles.observe(bundle);
  return bundle;
}

/** Follows a move between shards, and takes back a Bundle that a restore or an earlier namesake left. */
async function alignMetadata(runtime: Runtime, deployment: BundleDeployment, bundle: Bundle): Promise<Bundle> {
  const { client, bundles, shard } = runtime;
  const { labels, ownerReferences = [] } = bundle.metadata;
  const wanted = { ...deployment.spec.template.metadata?.labels, ...shardLabels(runtime, deployment) };
  const moved = shard.keys.filter((key) => labels?.[key] !== wanted[key]);
  const referenced = ownerReferences.some(({ uid }) => uid === deployment.metadata.uid);
  if (moved.length === 0 && referenced) return bundle;

  // The missing reference may be the sign of an orphaning delete that our cache has yet to show.
  const live = await client.get(refOf(deployment), { metadataOnly: true });
  if (!live || live.metadata.uid !== deployment.metadata.uid || live.metadata.deletionTimestamp) return bundle;
  const patched = await patchMetadata(client, bundle, {
    labels: Object.fromEntries(moved.map((key) => [key, wanted[key] ?? null])),
    ownerReferences: [
      ...ownerReferences.filter(({ kind }) => kind !== BUNDLE_DEPLOYMENT.kind),
      referenceTo(deployment),
    ],
  });
  bundles.observe(patched);
  return patched;
}

function shardLabels({ shard }: Runtime, { metadata }: BundleDeployment): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([key]) => shard.keys.includes(key)));
}

export function referenceTo({ metadata: { name, uid = '' } }: BundleDeployment): OwnerReference {
  return { ...BUNDLE_DEPLOYMENT, name, uid, controller: true, blockOwnerDeletion: true };
}
