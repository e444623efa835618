import { CRD, describeRef, fieldAt, groupOf, hasStatus, refOf } from '@rukpak/kube';
import type { KubeClient, KubeObject, Served } from '@rukpak/kube';

import { instanceKind } from './crd-safety.js';
import { conditionOf } from './health.js';

/** Such a CRD may have instances, whatever discovery says. */
export function isServing(crd: KubeObject): boolean {
  return conditionOf(crd, 'Established')?.status === 'True' && instanceKind(crd) !== undefined;
}

/**
 * Throws if discovery lacks the kind of a CRD, as it does while an API server starts. Call it before reading a kind's
 * absence as "there are no such objects". Without a group it checks every namespaced kind.
 */
export async function requireCompleteDiscovery(client: KubeClient, served: Served, group?: string): Promise<void> {
  const resources = [...served.kinds.values()].flat();
  const discovered = new Set(resources.map(({ plural, apiVersion }) => `${plural}.${groupOf(apiVersion)}`));
  const crds = await client.list(CRD, { metadataOnly: true }).catch((error: unknown) => {
    // A deployment's own account need not be allowed to see CRDs.
    if (client.impersonating && hasStatus(error, 403)) return [];
    throw error;
  });
  for (const ref of crds.map(refOf).filter(({ name }) => !discovered.has(name))) {
    if (group !== undefined && !ref.name.endsWith(`.${group}`)) continue;
    const crd = await client.get(ref);
    if (crd && isServing(crd) && (group !== undefined || fieldAt(crd, 'spec', 'scope') === 'Namespaced')) {
      throw new Error(`the API server does not serve ${describeRef(ref)} yet`);
    }
  }
}
