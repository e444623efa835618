import { BUNDLE, BUNDLE_FINALIZER, TEMPLATE_HASH_LABEL, bundleSpecSchema } from '@rukpak/api';
import type { Bundle, BundleDeployment, BundleSource } from '@rukpak/api';
import { isUnpacked, readUpload } from '@rukpak/core';
import { refOf } from '@rukpak/kube';
import { waitFor } from '@rukpak/local-cluster';
import { hasFinalizer, referenceTo, removeFinalizer, resolvedSourceOf, type Pin } from '@rukpak/provisioner';

import type { Lineage } from './lineage.js';
import { isClaimed, type Migration, type Step } from './plan.js';
import { saveContent, saveUpload } from './rescue.js';

/** Readies one of RukPak's Bundles for our provisioner. */
export function planBundle(migration: Migration, bundle: Bundle): Step[] {
  if (isClaimed(bundle)) return [];
  const { client, warn } = migration;
  const { metadata, status } = bundle;
  const steps: Step[] = [];
  if (hasFinalizer(bundle, BUNDLE_FINALIZER)) {
    // It guarded a cache that is gone, and would hold up a deletion for as long as no provisioner runs.
    steps.push({
      description: `remove RukPak's finalizer from Bundle "${metadata.name}"`,
      run: () => removeFinalizer(client, bundle, BUNDLE_FINALIZER),
    });
  }
  const source = resolvedSourceOf(bundle);
  if (!source || status?.pin || metadata.deletionTimestamp) return steps;
  if (source.image && !source.image.ref.includes('@'))
    warn(
      `RukPak recorded no digest for Bundle "${metadata.name}", so without a saved copy its tag will be resolved again; what is installed stays`,
    );
  return steps;
}

/**
 * Creates the Bundle with today's name, and hands it what its predecessor had. Left to the provisioner, it would
 * follow a tag that has moved, or wait for an upload. The provisioner does delete the predecessor.
 */
export async function planSuccessor(
  migration: Migration,
  deployment: BundleDeployment,
  lineage: Lineage,
): Promise<Step[]> {
  const { client, store, warn } = migration;
  const { name, hash, current, predecessor } = lineage;
  if (!predecessor || (current && isUnpacked(current))) return [];
  const { type } = predecessor.spec.source;
  if (!Object.hasOwn(bundleSpecSchema.shape.source.shape, type)) {
    warn(
      `BundleDeployment "${deployment.metadata.name}" stays installed, but source type "${type}" is not supported: change its template`,
    );
    return [];
  }

  const create = (): Promise<Bundle> => {
    const { labels, annotations } = predecessor.metadata;
    const ownerReferences = [referenceTo(deployment)];
    const metadata = { name, labels: { ...labels, [TEMPLATE_HASH_LABEL]: hash }, annotations, ownerReferences };
    return client.create({ ...BUNDLE, metadata, spec: deployment.spec.template.spec });
  };
  const source = resolvedSourceOf(predecessor);
  const run = async (): Promise<void> => {
    const successor = current ?? (await create());
    const upload = await readUpload(store, predecessor);
    const content = await store.get<{ pin: Pin }>({ purpose: 'content', name: predecessor.metadata.name });
    if (upload) await saveUpload(store, successor, upload);
    if (content?.note) await saveContent(store, successor, { bytes: content.bytes, pin: content.note.pin });
    else if (source && !successor.status?.pin) await pin(migration, successor, source);
  };
  const holds = async (bundle: Bundle): Promise<boolean> => {
    const purposes = type === 'upload' ? (['upload', 'content'] as const) : (['content'] as const);
    const heads = await Promise.all(purposes.map((purpose) => store.head({ purpose, name: bundle.metadata.name })));
    return heads.some((head) => head !== undefined);
  };
  const isDone = current && ((await holds(current)) || (source ? current.status?.pin : !(await holds(predecessor))));
  return isDone ? [] : [{ description: `replace Bundle "${predecessor.metadata.name}" with "${name}"`, run }];
}

async function pin({ client, options }: Migration, bundle: Bundle, source: BundleSource): Promise<void> {
  // For a moment after the CRD's update, the API server still prunes the field by the old schema.
  const isKept = async (): Promise<boolean> => {
    const patch = { status: { pin: { source } } };
    return (await client.patch<Bundle>(refOf(bundle), patch, { subresource: 'status' })).status?.pin !== undefined;
  };
  await waitFor('the API server to use the new Bundle CRD', isKept, { timeoutMs: options.timeout });
}
