import type { BundleDeployment } from '@rukpak/api';
import { ChunkStore } from '@rukpak/core';
import { Tracker, type Scope } from '@rukpak/engine';
import type { KubeClient } from '@rukpak/kube';
import { History, LABELLING, RevisionStore } from '@rukpak/provisioner';

import { findDeployment } from '../deployments.js';

/** A deployment as its provisioner sees it, for reading only. */
export interface Installation {
  deployment: BundleDeployment;
  history: History;
  store: ChunkStore;
  /** Acts as the user, who may not be allowed to impersonate the deployment's account. */
  scope: Scope;
}

export async function openInstallation(
  client: KubeClient,
  deployment: BundleDeployment,
  systemNamespace: string,
): Promise<Installation> {
  const { name } = deployment.metadata;
  const store = new ChunkStore(client, systemNamespace);
  const history = await openHistory({ client, store }, name);
  if (!history.latest && deployment.status?.activeBundle && !deployment.metadata.deletionTimestamp) {
    throw new Error(
      `namespace ${systemNamespace} holds no revisions of "${name}": check --system-namespace, or run "rukpakctl migrate" if RukPak installed it`,
    );
  }
  const { adopt = false, ignoreDifferences = [] } = deployment.spec;
  return { deployment, history, store, scope: { ...scopeOf(client, name), adopt, ignore: ignoreDifferences } };
}

/** Reads the ledger afresh on every call. */
export function openHistory(
  { client, store }: { client: KubeClient; store: ChunkStore },
  name: string,
): Promise<History> {
  return History.open({ store, revisions: new RevisionStore(client, store) }, name);
}

/** Its tracker watches nothing until the engine is asked to roll objects out. */
export function scopeOf(client: KubeClient, owner: string): Scope {
  return {
    owner,
    client,
    tracker: new Tracker(client, { labelling: LABELLING, wake: () => undefined }),
    adopt: false,
    ignore: [],
    ownerExists: (name) => findDeployment(client, name).then(Boolean),
    onWrite: () => undefined,
  };
}
