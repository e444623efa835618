import { mkdir, rm, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';

import { startControlPlane, type ControlPlane, type ControlPlaneOptions } from './control-plane.js';
import { shippedPath } from './installation.js';
import { tryLock } from './lock.js';
import { applyShippedManifests } from './shipped-manifests.js';
import { startSimulator } from './simulator.js';
import { Teardown } from './teardown.js';
import { ensureClusterTools, type ClusterTools } from './toolchain/install.js';

export interface LocalClusterOptions extends Omit<ControlPlaneOptions, 'tools'> {
  /** Leaves out `deploy/`: a cluster that has never heard of RukPak. */
  bare?: boolean;
  progress?: (message: string) => void;
}

export interface LocalCluster extends Omit<ControlPlane, 'startControllers'> {
  dir: string;
  /** Holds `kubectl`, `helm`, `kustomize` and `rukpakctl`. */
  binDirectory: string;
  tools: ClusterTools;
  /** Adds something to stop before the cluster does. */
  onStop(step: () => unknown): void;
  stop(): Promise<void>;
}

/** A real control plane with our API installed and no provisioner running. A failed start leaves no process. */
export async function startLocalCluster(options: LocalClusterOptions): Promise<LocalCluster> {
  const { progress, signal, bare } = options;
  const dir = resolve(options.dir);
  const teardown = new Teardown();
  try {
    await mkdir(dir, { recursive: true });
    const lockFile = join(dir, 'lock');
    const lock = await tryLock(lockFile);
    if (!lock.held) {
      throw new Error(`process ${lock.owner} already runs a cluster in ${dir}: stop it, or choose another directory`);
    }
    teardown.add(lock.release);

    const tools = await ensureClusterTools({ progress, signal });
    const binDirectory = join(dir, 'bin');
    await mkdir(binDirectory, { recursive: true });
    const rukpakctl = shippedPath('apps', 'rukpakctl', 'dist', 'main.js');
    const { kubectl, helm, kustomize } = tools;
    for (const [name, target] of Object.entries({ kubectl, helm, kustomize, rukpakctl })) {
      await rm(join(binDirectory, name), { force: true });
      await symlink(target, join(binDirectory, name));
    }

    progress?.('starting etcd and kube-apiserver');
    const { startControllers, ...controlPlane } = await startControlPlane({ ...options, dir, tools }, teardown);
    if (!bare) {
      progress?.('applying the CRDs, the accounts and the isolation policy');
      await applyShippedManifests(controlPlane.client, tools.kubectl);
    }
    progress?.('starting kube-controller-manager and the Pod simulator');
    await startControllers();
    await startSimulator(controlPlane.client, teardown);
    return {
      ...controlPlane,
      dir,
      binDirectory,
      tools,
      onStop: (step) => teardown.add(step),
      stop: () => teardown.run(),
    };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
