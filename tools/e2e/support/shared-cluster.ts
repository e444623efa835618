import { mkdtemp, symlink } from 'node:fs/promises';
import { join } from 'node:path';

import { connect } from '@rukpak/kube';
import { Teardown, startLocalCluster, type LocalCluster } from '@rukpak/local-cluster';

import { snapshotOf } from './etcd-snapshot.js';

// A test worker runs its files one after another and keeps its modules, so this is one control plane for each worker.
// It ends with the worker's process.
let shared: { cluster: LocalCluster; restore(): Promise<void> } | undefined;

/**
 * The worker's control plane, as if it were new and its files were in `dir`. Stopping it stops only what was started
 * for it, and restores what the cluster stored. `root` holds the control plane's own files.
 */
export async function borrowCluster(dir: string, root: string): Promise<LocalCluster> {
  const lent = shared ?? (await start(root));
  shared = undefined;
  const { cluster } = lent;
  const teardown = new Teardown();
  teardown.add(() =>
    lent.restore().then(
      () => (shared = lent),
      // The next file then starts another.
      () => cluster.stop(),
    ),
  );
  for (const name of ['kubeconfig', 'bin', 'audit.log']) await symlink(join(cluster.dir, name), join(dir, name));
  // A new client has no memory of the kinds that earlier files defined.
  const client = connect({ kubeconfig: cluster.kubeconfig, userAgent: 'rukpak-local-cluster' });
  teardown.add(() => client.close());
  return { ...cluster, dir, client, onStop: (step) => teardown.add(step), stop: () => teardown.run() };
}

async function start(root: string): Promise<NonNullable<typeof shared>> {
  const cluster = await startLocalCluster({ dir: await mkdtemp(join(root, 'cluster-')), audit: true, throwaway: true });
  return { cluster, restore: await snapshotOf(cluster) };
}
