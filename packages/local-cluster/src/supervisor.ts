import { setTimeout as delay } from 'node:timers/promises';

import { backoff, messageOf } from '@rukpak/kube';

import type { LocalCluster } from './local-cluster.js';
import { startProvisioner, type ProvisionerName, type ProvisionerProcess } from './provisioner-process.js';

// A process that lasted this long was not crash-looping, so its successor starts without delay.
const STABLE_AFTER_MS = 10_000;

export interface SupervisorOptions {
  provisioners: ProvisionerName[];
  replicas: number;
  /** Ends supervision. */
  signal: AbortSignal;
  progress: (message: string) => void;
}

export interface Supervisor {
  /** Resolves once the signal has aborted and every provisioner has exited. */
  stopped: Promise<unknown>;
}

/** Resolves when every replica is ready. From then on, one that exits is started again. */
export async function superviseProvisioners(cluster: LocalCluster, options: SupervisorOptions): Promise<Supervisor> {
  const replicas = options.provisioners.flatMap((name) =>
    Array.from({ length: options.replicas }, (_, index) => {
      const instance = index === 0 ? name : `${name}-${index + 1}`;
      // A restarted process takes back the Lease held under its identity, without waiting for that to expire.
      const args = ['--leader-elect', `--leader-elect-identity=${instance}`];
      const start = (): Promise<ProvisionerProcess> =>
        startProvisioner(cluster, name, { instance, args, signal: options.signal });
      return { instance, start, first: start() };
    }),
  );
  await Promise.allSettled(replicas.map(({ first }) => first));
  await Promise.all(replicas.map(({ first }) => first));
  return { stopped: Promise.all(replicas.map((replica) => keepRunning(replica, options))) };
}

async function keepRunning(
  replica: { instance: string; start: () => Promise<ProvisionerProcess>; first: Promise<ProvisionerProcess> },
  { signal, progress }: SupervisorOptions,
): Promise<void> {
  for (let starting = replica.first, failures = 0; ; starting = replica.start()) {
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
