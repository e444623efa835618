import { NAMESPACED_DEPLOYMENT, ownerLabels, type Bundle, type BundleSource } from '@rukpak/api';

import { readArchive } from '../../archive/archive.js';
import { DamagedBlob, blobSecretName, type BlobId, type ChunkStore } from '../../chunk-store.js';
import { deploymentOf } from '../../predicates.js';
import { gatherFiles } from '../gather.js';
import type { Content, Source, SourceContext } from '../source.js';

export type UploadResult = { state: 'stored' | 'unchanged' } | { state: 'refused'; message: string };

export const uploadSource: Source<NonNullable<BundleSource['upload']>> = {
  defaultSpec: {},
  resolve: async () => ({}),
  fetch: (_pin, context) => fetchUpload(context),
};

async function fetchUpload(context: SourceContext): Promise<Content> {
  const { bundle, references, store, limits } = context;
  const id = uploadId(bundle);
  // Subscribed before the read, so that an upload in between is not missed.
  await references.wakeOnSecret(blobSecretName(id));
  const tgz = await readUpload(store, bundle);
  if (!tgz) return { state: 'pending', message: 'waiting for bundle to be uploaded' };
  return { state: 'fetched', files: await gatherFiles(await readArchive(tgz, limits), context) };
}

/** Undefined until one is stored. An upload that an earlier Bundle of this name left behind does not count. */
export async function readUpload(store: ChunkStore, bundle: Bundle): Promise<Buffer | undefined> {
  const blob = await store.get<{ bundleUid?: string }>(uploadId(bundle));
  const owner = blob?.note?.bundleUid;
  return owner && owner !== bundle.metadata.uid ? undefined : blob?.bytes;
}

/** Stores a tar.gz for a Bundle, by RukPak's rules: it can be replaced until the Bundle is unpacked. */
export async function storeUpload(store: ChunkStore, bundle: Bundle, tgz: Buffer): Promise<UploadResult> {
  const { apiVersion, kind, metadata, spec, status } = bundle;
  if (spec.source.type !== 'upload') {
    return { state: 'refused', message: `bundle source type is "${spec.source.type}"; expected "upload"` };
  }
  const existing = await readUpload(store, bundle).catch((error: unknown) => {
    if (error instanceof DamagedBlob) return undefined;
    throw error;
  });
  if (existing?.equals(tgz)) return { state: 'unchanged' };
  if (status?.phase === 'Unpacked') {
    return { state: 'refused', message: 'bundle has already been unpacked, cannot change content of existing bundle' };
  }
  const { name, uid = '' } = metadata;
  // A team's Bundle is no object, so its provisioner finds the upload by its labels in order to delete it.
  const ownership = metadata.namespace
    ? { labels: ownerLabels(deploymentOf(bundle) ?? '', NAMESPACED_DEPLOYMENT.kind) }
    : { ownerReferences: [{ apiVersion, kind, name, uid }] };
  await store.put(uploadId(bundle), { bytes: tgz, note: { bundleUid: uid } }, ownership);
  return { state: 'stored' };
}

function uploadId(bundle: Bundle): BlobId {
  return { purpose: 'upload', name: bundle.metadata.name };
}
