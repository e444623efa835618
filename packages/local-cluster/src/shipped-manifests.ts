import { CRD, findResource, isKind, parseManifests, type KubeClient, type KubeObject } from '@rukpak/kube';
import { BUNDLE, BUNDLE_DEPLOYMENT } from '@rukpak/api';

import { outputOf } from './command.js';
import { shippedPath } from './installation.js';
import { waitFor } from './wait.js';

// The provisioners run as local processes. Simulated Pods of theirs would only look like the real thing.
const IN_CLUSTER_ONLY = ['Deployment', 'PodDisruptionBudget'];

/** The objects that `kubectl apply -k` would apply. */
export async function buildKustomization(kubectl: string, directory: string): Promise<KubeObject[]> {
  const manifests = await parseManifests(directory, await outputOf(kubectl, ['kustomize', directory]));
  return manifests.map(({ object }) => object);
}

/** Applies `deploy/default`, and resolves when its kinds are served. */
export async function applyShippedManifests(client: KubeClient, kubectl: string): Promise<void> {
  const objects = await buildKustomization(kubectl, shippedPath('deploy', 'default'));
  const comesFirst = (object: KubeObject): boolean => object.kind === 'Namespace' || isKind(object, CRD);
  const rest = objects.filter((object) => !comesFirst(object) && !IN_CLUSTER_ONLY.includes(object.kind));
  for (const phase of [objects.filter(comesFirst), rest]) {
    await Promise.all(phase.map((object) => client.apply(object, { fieldManager: 'rukpakctl' })));
  }
  await waitFor('the CRDs to be served', async () => {
    const served = await client.discovery.refresh();
    return [BUNDLE, BUNDLE_DEPLOYMENT].every((kind) => findResource(served, kind));
  });
}
