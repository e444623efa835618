import { BUNDLE, BUNDLE_DEPLOYMENT, OWNER_NAME_LABEL, TEMPLATE_HASH_LABEL, findCondition } from '@rukpak/api';
import type { Bundle, BundleDeployment, BundleDeploymentSpec, BundleTemplate } from '@rukpak/api';
import { digestFiles, storeUpload, templateHash, type ChunkStore, type Files } from '@rukpak/core';
import type { KubeClient } from '@rukpak/kube';

import { followDeployment, type FollowOptions } from './follow-deployment.js';

const FIELD_MANAGER = 'rukpakctl';
const DIGEST_LENGTH = 32;

/** The label makes a new Bundle whenever a path or a byte changes, and only then. */
export function uploadTemplate(name: string, provisionerClassName: string, files: Files): BundleTemplate {
  const bundleDigest = digestFiles(files).replace('sha256:', '').slice(0, DIGEST_LENGTH);
  return {
    metadata: { labels: { app: name, bundleDigest } },
    spec: { provisionerClassName, source: { type: 'upload', upload: {} } },
  };
}

/** Fields that others have set, such as `config`, stay as they are. */
export async function applyDeployment(
  client: KubeClient,
  name: string,
  spec: BundleDeploymentSpec,
  existing: BundleDeployment | undefined,
): Promise<BundleDeployment> {
  // An apply would add our source to one that another manager owns, and two are refused.
  if (existing && existing.spec.template.spec.source.type !== spec.template.spec.source.type) {
    const patch = [
      { op: 'replace', path: '/spec/provisionerClassName', value: spec.provisionerClassName },
      { op: 'replace', path: '/spec/template/spec', value: spec.template.spec },
    ];
    await client.patch({ ...BUNDLE_DEPLOYMENT, name }, patch, { type: 'json', fieldManager: FIELD_MANAGER });
  }
  return client.apply<BundleDeployment>(
    { ...BUNDLE_DEPLOYMENT, metadata: { name }, spec },
    { fieldManager: FIELD_MANAGER },
  );
}

/** Waits for the deployment's Bundle, and stores the archive for it through the API server. */
export async function uploadContent(
  client: KubeClient,
  store: ChunkStore,
  applied: BundleDeployment,
  tgz: Buffer,
  options: FollowOptions,
): Promise<{ bundle: string; uploaded: boolean }> {
  const { name } = applied.metadata;
  const hash = templateHash(applied.spec.template);
  const labelSelector = `${OWNER_NAME_LABEL}=${name},${TEMPLATE_HASH_LABEL}=${hash}`;
  const bundle = await followDeployment(client, name, options, async (deployment) => {
    if (templateHash(deployment.spec.template) !== hash) {
      throw new Error(`somebody else changed the template of BundleDeployment "${name}" meanwhile`);
    }
    if (deployment.spec.suspend) throw new Error(`BundleDeployment "${name}" is suspended: set spec.suspend to false`);
    const found = (await client.list<Bundle>(BUNDLE, { labelSelector })).find(
      ({ metadata }) =>
        !metadata.deletionTimestamp && metadata.ownerReferences?.some(({ uid }) => uid === deployment.metadata.uid),
    );
    const refusal = findCondition(deployment, 'HasValidBundle');
    if (!found && refusal?.status === 'False' && refusal.observedGeneration === deployment.metadata.generation) {
      throw new Error(`BundleDeployment "${name}" has no Bundle: ${refusal.reason}: ${refusal.message}`);
    }
    return found;
  });

  // Its name stands for these very files, even if another version of zlib compressed them.
  if (bundle.status?.phase === 'Unpacked') return { bundle: bundle.metadata.name, uploaded: false };
  const result = await storeUpload(store, bundle, tgz);
  if (result.state === 'refused') throw new Error(result.message);
  return { bundle: bundle.metadata.name, uploaded: result.state === 'stored' };
}
