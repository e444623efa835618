import { setTimeout as delay } from 'node:timers/promises';

import { BUNDLE_DEPLOYMENT, findCondition, isCurrentlyTrue } from '@rukpak/api';
import type { BundleDeployment, Condition, ConditionType } from '@rukpak/api';
import { ApiError, messageOf, type KubeClient } from '@rukpak/kube';

import { printable } from './terminal.js';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

export interface FollowOptions {
  /** As `Date.now()` counts. */
  deadline: number;
  /** Hears each new state once. */
  onProgress: (line: string) => void;
}

export type Verdict = { state: 'installed' | 'waiting' | 'failed'; message: string };

export function showProgress(line: string): void {
  process.stderr.write(`  ${printable(line)}\n`);
}

/** Resolves once the deployment's current spec is installed, and throws with the condition if it fails. */
export function awaitInstalled(client: KubeClient, name: string, options: FollowOptions): Promise<BundleDeployment> {
  return followDeployment(client, name, options, (deployment) => {
    const { state, message } = judge(deployment);
    if (state === 'failed') throw new Error(`BundleDeployment "${name}" was not installed: ${message}`);
    return state === 'installed' ? deployment : undefined;
  });
}

/** Polls the deployment, reporting its progress, until `check` gives a result. */
export async function followDeployment<T>(
  client: KubeClient,
  name: string,
  { deadline, onProgress }: FollowOptions,
  check: (deployment: BundleDeployment) => Promise<T | undefined> | T | undefined,
): Promise<T> {
  let shown = '';
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
    const deployment = await client.get<BundleDeployment>({ ...BUNDLE_DEPLOYMENT, name }).catch((error: unknown) => {
      if (error instanceof ApiError && error.status < 500) throw error;
      return `the API server is not answering: ${messageOf(error)}`;
    });
    if (typeof deployment !== 'string') {
      if (!deployment || deployment.metadata.deletionTimestamp)
        throw new Error(`BundleDeployment "${name}" was deleted`);
      const result = await check(deployment);
      if (result !== undefined) return result;
    }
    const line = typeof deployment === 'string' ? deployment : judge(deployment).message;
    if (Date.now() >= deadline) {
      throw new Error(`timed out waiting for BundleDeployment "${name}" (see --timeout); its last state: ${line}`);
    }
    if (line !== shown) onProgress((shown = line));
    await delay(Math.min(pause, deadline - Date.now()));
  }
}

/** Goes by conditions of the current generation only: the others describe an earlier spec. */
export function judge(deployment: BundleDeployment): Verdict {
  const current = (type: ConditionType): Condition | undefined => {
    const condition = findCondition(deployment, type);
    return condition?.observedGeneration === deployment.metadata.generation ? condition : undefined;
  };
  const verdict = (state: Verdict['state'], { reason, message }: Condition): Verdict => ({
    state,
    message: `${reason}: ${message}`,
  });
  const [bundle, installed, progressing] = [current('HasValidBundle'), current('Installed'), current('Progressing')];

  if (bundle?.status === 'False') return verdict('failed', bundle);
  if (installed && isCurrentlyTrue(deployment, 'Installed')) return verdict('installed', installed);
  if (deployment.spec.suspend) return { state: 'failed', message: 'it is suspended: set spec.suspend to false' };
  if (progressing) return verdict('waiting', progressing);
  if (installed?.status === 'False') return verdict('failed', installed);
  if (bundle) return verdict('waiting', bundle);
  return { state: 'waiting', message: `waiting for provisioner ${deployment.spec.provisionerClassName}` };
}
