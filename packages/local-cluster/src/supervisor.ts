import { setTimeout as delay } from 'node:timers/promises';

import { backoff, messageOf } from '@rukpak/kube';

import type { LocalCluster } from './local-cluster.js';
import { startProvisioner, type ProvisionerName, type ProvisionerProcess } from './provisioner-process.js';

// A process that lasted this long was not crash-looping, so its successor starts without delay.
const STABLE_AFTER_MS = 10_000;

export interface SupervisorOptions {
  provisioners: ProvisionerName[];
  replicas: number;
  /** Stops every process. Abort it before stopping the cluster, which then waits for them. */
  signal: AbortSignal;
  progress: (message: string) => void;
}

interface Replica {
  instance: string;
  start(): Promise<ProvisionerProcess>;
}

/** Resolves when every replica is ready. From then on, one that exits is started again. */
export async function superviseProvisioners(cluster: LocalCluster, options: SupervisorOptions): Promise<void> {
  const { provisioners, replicas, signal } = options;
  const supervise = async (name: ProvisionerName, index: number): Promise<void> => {
    const instance = index === 0 ? name : `${name}-${index + 1}`;
    // A restarted process takes back the Lease held under its identity, without waiting for that to expire.
    const args = ['--leader-elect', `--leader-elect-identity=${instance}`, '--namespaced-source-allow=127.0.0.0/8,::1'];
    const replica: Replica = { instance, start: () => startProvisioner(cluster, name, { instance, args, signal }) };
    const supervision = keepRunning(replica, await replica.start(), options);
    cluster.onStop(() => supervision);
  };
  const starts = provisioners.flatMap((name) => Array.from({ length: replicas }, (_, index) => supervise(name, index)));
  // A failure is reported only once no start is under way, so that nothing begins after the cluster has stopped.
  await Promise.allSettled(starts);
  await Promise.all(starts);
}

async function keepRunning(replica: Replica, first: ProvisionerProcess, options: SupervisorOptions): Promise<void> {
  const { signal, progress } = options;
  for (let starting = Promise.resolve(first), failures = 0; ; starting = replica.start()) {
    const started = Date.now();
    const outcome = await starting.then((running) => untilExit(running, replica.instance, signal), messageOf);
    if (signal.aborted) return;
    progress(`${outcome}; starting it again`);
    failures = Date.now() - started > STABLE_AFTER_MS ? 1 : failures + 1;
    await delay(backoff(failures, 100, 10_000), undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return;
  }
}

async function untilExit(running: ProvisionerProcess, instance: string, signal: AbortSignal): Promise<string> {
  const stop = (): void => void running.stop();
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  const exit = await running.exited;
  signal.removeEventListener('abort', stop);
  return `the ${instance} provisioner exited (${exit.signal ?? `code ${exit.code}`})`;
}
