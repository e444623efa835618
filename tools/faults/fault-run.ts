import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

import { PROVISIONER_NAMES } from '@rukpak/local-cluster';

import type { Environment } from '../e2e/support/index.js';
import { converged } from './discrepancies.js';
import { Random } from './random.js';
import { Saboteur, type FaultCounts, type Proxies } from './saboteur.js';
import { StatusWitness } from './status-witness.js';
import { CLASSES, User } from './user.js';

export interface RunOptions {
  /** Fixes the sequence of each user's actions and of the saboteur's. How they interleave is left to chance. */
  seed: number;
  /** How many writes the provisioners send before the faults end. */
  writes: number;
  /** How many deployments start out in each class. */
  deploymentsPerClass: number;
}

export interface RunReport {
  faults: FaultCounts;
  /** From the last fault or change until the cluster was right. */
  settleMs: number;
}

/** Needs a cluster with no provisioner running. Throws with what is wrong, and writes `faults.log` beside its logs. */
export async function runFaults(env: Environment, options: RunOptions): Promise<RunReport> {
  const { seed, writes, deploymentsPerClass } = options;
  const note = (action: string): void =>
    appendFileSync(join(env.dir, 'faults.log'), `${new Date().toISOString()} ${action}\n`);
  const proxies = await startBehindProxies(env);
  const witness = new StatusWitness(env.client);
  env.cluster.onStop(() => witness.stop());
  await witness.start();

  const saboteur = new Saboteur(seed, env, proxies, note);
  const calm = new AbortController();
  const users = CLASSES.flatMap((classes) => Array<typeof classes>(deploymentsPerClass).fill(classes)).map(
    async (classes, index) => {
      const user = new User(`app${index}`, env, new Random(seed, `user ${index}`), note);
      await user.work(classes, calm.signal);
      return user;
    },
  );
  // Nothing may still be at work when a failure makes the caller stop the cluster.
  const sabotage = saboteur.work(writes).finally(() => calm.abort());
  await Promise.allSettled([sabotage, ...users]);
  await sabotage;

  const calmSince = Date.now();
  await converged(env.client, await Promise.all(users), { timeoutMs: 150_000 });
  const trespasses = witness.trespasses(proxies);
  if (trespasses.length > 0) throw new Error(trespasses.join('\n'));
  return { faults: saboteur.counts, settleMs: Date.now() - calmSince };
}

async function startBehindProxies(env: Environment): Promise<Proxies> {
  const started = PROVISIONER_NAMES.map(async (name) => {
    const proxy = await env.faultProxy(name);
    // The resync period keeps its ten minutes, so a lost event fails the run.
    await env.start(name, { kubeconfig: proxy.kubeconfig, args: ['--watch-timeout=6s'] });
    return [name, proxy] as const;
  });
  return Object.fromEntries(await Promise.all(started)) as Proxies;
}
