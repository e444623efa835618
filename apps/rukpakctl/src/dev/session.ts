import { once, setMaxListeners } from 'node:events';

import {
  startLocalCluster,
  superviseProvisioners,
  type LocalCluster,
  type ProvisionerName,
} from '@rukpak/local-cluster';

import { say } from '../output/messages.js';
import { installExamples } from './examples.js';
import { nextSteps, SIMULATION_NOTICE } from './guidance.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface DevOptions {
  dir: string;
  provisioners: ProvisionerName[];
  replicas: number;
  examples: boolean;
  audit?: boolean;
  once?: boolean;
}

class Interrupted extends Error {}

function progress(message: string): void {
  say(`- ${message}`);
}

/** Resolves when everything that it started has stopped. */
export async function runDevCluster(options: DevOptions): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  // Every replica listens.
  setMaxListeners(0, signal);
  // The handlers stay for the whole shutdown: under npm, one Ctrl-C arrives twice.
  for (const name of STOP_SIGNALS) process.on(name, () => stopping.abort(new Interrupted(`stopped by ${name}`)));

  let cluster: LocalCluster | undefined;
  try {
    const onFailure = (error: Error): void => stopping.abort(error);
    cluster = await startLocalCluster({ dir: options.dir, audit: options.audit, progress, signal, onFailure });
    await serve(cluster, options, signal);
  } catch (error) {
    const cause: unknown = signal.aborted ? signal.reason : error;
    // A signal is how a long-running cluster ends well, but --once promises that the examples were installed.
    if (!(cause instanceof Interrupted) || options.once) throw cause;
  } finally {
    stopping.abort();
    if (cluster) progress('stopping');
    await cluster?.stop();
  }
}

async function serve(cluster: LocalCluster, options: DevOptions, signal: AbortSignal): Promise<void> {
  const { provisioners, replicas } = options;
  progress(`starting the provisioners: ${provisioners.join(', ')}`);
  await superviseProvisioners(cluster, { provisioners, replicas, signal, progress });

  if (options.examples) {
    progress('installing the examples');
    const { table, problems } = await installExamples(cluster, provisioners, signal);
    say(`\n${table}`);
    if (problems.length > 0 && options.once) throw new Error(problems.join('\n'));
    for (const problem of problems) say(`warning: ${problem}`);
  }
  say(
    `${SIMULATION_NOTICE}\n\nready: the API server is at ${cluster.server}, and its kubeconfig is ${cluster.kubeconfig}`,
  );
  if (options.once) return;

  say(nextSteps(cluster, provisioners[0] ?? 'plain', options.examples));
  if (!signal.aborted) await once(signal, 'abort');
  signal.throwIfAborted();
}
