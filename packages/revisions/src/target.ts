import { BUNDLE_DEPLOYMENT, NAMESPACED_DEPLOYMENT, OWNER_KIND_LABEL, OWNER_NAME_LABEL, STORE_LABEL } from '@rukpak/api';
import type { BundleDeployment, BundleDeploymentSpec } from '@rukpak/api';
import type { ChunkStore } from '@rukpak/core';
import type { Labelling, ObjectTracker, Target } from '@rukpak/engine';
import { hasStatus, keyOf, type KubeClient } from '@rukpak/kube';

import { History } from './history.js';
import { RevisionStore } from './store.js';

const labellingOf = (kind: string): Labelling => ({
  common: { [OWNER_KIND_LABEL]: kind },
  ownerLabel: OWNER_NAME_LABEL,
  // Revisions carry the owner labels too.
  selector: `${OWNER_KIND_LABEL}=${kind},!${STORE_LABEL}`,
});

export const LABELLING = labellingOf(BUNDLE_DEPLOYMENT.kind);
export const TEAM_LABELLING = labellingOf(NAMESPACED_DEPLOYMENT.kind);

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
    ownerExists(id, of) {
      const key = `${of?.namespace}/${id}`;
      const exists = owners.get(key) ?? ownerExists(tracker.client, metadata.namespace, id, of?.namespace);
      owners.set(key, exists);
      return exists;
    },
    async hasLetGo(name, ref) {
      // A team's account need not be able to read records, and another kind of owner keeps them elsewhere.
      if (!store || metadata.namespace || name.includes('/')) return false;
      const held = holdings.get(name) ?? holdingsOf(tracker.client, store, name);
      holdings.set(name, held);
      return (await held)?.has(keyOf(ref)) === false;
    },
  };
}

/** `team` is the namespace of the one who asks, if that is a team. It takes nothing from an owner that it cannot look for. */
async function ownerExists(
  client: KubeClient,
  team: string | undefined,
  id: string,
  namespace: string | undefined,
): Promise<boolean> {
  const [name = '', foreignKind] = id.split('/').reverse();
  if (team && foreignKind) return true;
  const isTeams = team !== undefined || foreignKind === NAMESPACED_DEPLOYMENT.kind;
  if (isTeams && !namespace) return false;
  const ref = isTeams ? { ...NAMESPACED_DEPLOYMENT, namespace, name } : { ...BUNDLE_DEPLOYMENT, name };
  return client.get(ref, { metadataOnly: true }).then(Boolean, (error: unknown) => {
    if (team && hasStatus(error, 403)) return true;
    throw error;
  });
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
