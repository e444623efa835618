import { BUNDLE_DEPLOYMENT, OWNER_KIND_LABEL, OWNER_NAME_LABEL, STORE_LABEL } from '@rukpak/api';
import type { BundleDeployment, BundleDeploymentSpec } from '@rukpak/api';
import type { ChunkStore } from '@rukpak/core';
import type { Labelling, ObjectTracker, Target } from '@rukpak/engine';
import { keyOf, type KubeClient } from '@rukpak/kube';

import { History } from './history.js';
import { RevisionStore } from './store.js';

export const LABELLING: Labelling = {
  common: { [OWNER_KIND_LABEL]: BUNDLE_DEPLOYMENT.kind },
  ownerLabel: OWNER_NAME_LABEL,
  // Revisions carry the owner labels too.
  selector: `${OWNER_KIND_LABEL}=${BUNDLE_DEPLOYMENT.kind},!${STORE_LABEL}`,
};

/** Where a deployment's objects go. It remembers which other deployments exist, so make one for each reconcile. */
export function targetOf(
  { metadata, spec }: Pick<BundleDeployment, 'metadata'> & { spec: Partial<BundleDeploymentSpec> },
  tracker: ObjectTracker,
  { client = tracker.client, store }: { client?: KubeClient; store?: ChunkStore } = {},
): Target {
  const owners = new Map<string, Promise<boolean>>();
  const holdings = new Map<string, Promise<Set<string> | undefined>>();
  return {
    owner: { id: metadata.name, uid: metadata.uid ?? '', since: metadata.creationTimestamp },
    client,
    tracker,
    adopt: spec.adopt ?? false,
    ignore: spec.ignoreDifferences ?? [],
    healthChecks: spec.healthChecks,
    ownerExists(name) {
      const exists =
        owners.get(name) ?? tracker.client.get({ ...BUNDLE_DEPLOYMENT, name }, { metadataOnly: true }).then(Boolean);
      owners.set(name, exists);
      return exists;
    },
    async hasLetGo(name, ref) {
      if (!store) return false;
      const held = holdings.get(name) ?? holdingsOf(tracker.client, store, name);
      holdings.set(name, held);
      return (await held)?.has(keyOf(ref)) === false;
    },
  };
}

/** The keys of all that a deployment installs or has yet to prune. Undefined unless its records are known to be whole. */
async function holdingsOf(client: KubeClient, store: ChunkStore, name: string): Promise<Set<string> | undefined> {
  // Another process may write that ledger, so no cache is used.
  const history = await History.open({ store, revisions: new RevisionStore(client, store) }, name).catch(
    () => undefined,
  );
  const { latest, ledger } = history ?? {};
  if (!history || latest?.state !== 'installed' || ledger?.behind !== undefined) return undefined;
  if (!(await history.revisionOf(latest))) return undefined;
  return new Set((await history.inventory()).map(keyOf));
}
