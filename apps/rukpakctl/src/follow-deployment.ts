import { setTimeout as delay } from 'node:timers/promises';

import { findCondition, isCurrentlyTrue, type BundleDeployment } from '@rukpak/api';
import { ApiError, messageOf, type KubeClient } from '@rukpak/kube';

import { judge, summaryOf } from './deployment-state.js';
import { findDeployment } from './deployments.js';
import { announce, say, showProgress } from './output/messages.js';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
/** A state that passes sooner is only noise, and may describe the moment before our own write. */
const NOTEWORTHY_MS = 1000;

export interface FollowOptions {
  /** As `Date.now()` counts. */
  deadline: number;
  /** Hears once of each state that lasts. */
  onProgress: (line: string) => void;
}

type Check<Seen, T> = (deployment: Seen) => Promise<T | undefined> | T | undefined;

export function followFor(timeoutMs: number): FollowOptions {
  return { deadline: Date.now() + timeoutMs, onProgress: showProgress };
}

/** Waits like `awaitInstalled`, and tells the user how it went. */
export async function reportInstalled(client: KubeClient, name: string, options: FollowOptions): Promise<void> {
  const health = findCondition(await awaitInstalled(client, name, options), 'Healthy');
  announce(name, 'installed');
  if (health?.status === 'False') say(`not healthy yet: "rukpakctl status ${name} --wait" waits for that`);
}

/** Resolves once the deployment's current spec is installed, and throws with the condition if it fails. */
function awaitInstalled(client: KubeClient, name: string, options: FollowOptions): Promise<BundleDeployment> {
  return followDeployment(client, name, options, (deployment) => (isInstalled(deployment) ? deployment : undefined));
}

/** Like `awaitInstalled`, and then until it is healthy too. */
export async function awaitHealthy(
  client: KubeClient,
  name: string,
  options: FollowOptions,
): Promise<BundleDeployment> {
  return followDeployment(client, name, options, (deployment) =>
    isInstalled(deployment) && isCurrentlyTrue(deployment, 'Healthy') ? deployment : undefined,
  );
}

function isInstalled(deployment: BundleDeployment): boolean {
  const { state, message } = judge(deployment);
  if (state === 'failed')
    throw new Error(`BundleDeployment "${deployment.metadata.name}" was not installed: ${message}`);
  return state === 'installed';
}

export async function awaitDeleted(
  client: KubeClient,
  { metadata: { name, uid } }: BundleDeployment,
  options: FollowOptions,
): Promise<void> {
  await poll(client, name, options, (deployment) => deployment?.metadata.uid !== uid || undefined);
}

/** Polls the deployment, reporting its progress, until `check` gives a result. */
export function followDeployment<T>(
  client: KubeClient,
  name: string,
  options: FollowOptions,
  check: Check<BundleDeployment, T>,
): Promise<T> {
  return poll(client, name, options, (deployment) => {
    if (!deployment || deployment.metadata.deletionTimestamp) throw new Error(`BundleDeployment "${name}" was deleted`);
    return check(deployment);
  });
}

async function poll<T>(
  client: KubeClient,
  name: string,
  { deadline, onProgress }: FollowOptions,
  check: Check<BundleDeployment | undefined, T>,
): Promise<T> {
  let state = { line: '', since: 0, shown: false };
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
    const deployment = await findDeployment(client, name).catch((error: unknown) => {
      if (error instanceof ApiError && error.status < 500) throw error;
      return `the API server is not answering: ${messageOf(error)}`;
    });
    if (typeof deployment !== 'string') {
      const result = await check(deployment);
      if (result !== undefined) return result;
    }
    const line = typeof deployment === 'object' ? summaryOf(deployment) : (deployment ?? 'it does not exist');
    if (Date.now() >= deadline) {
      throw new Error(`timed out waiting for BundleDeployment "${name}" (see --timeout); its last state: ${line}`);
    }
    if (line !== state.line) state = { line, since: Date.now(), shown: false };
    if (!state.shown && Date.now() - state.since >= NOTEWORTHY_MS) {
      state.shown = true;
      onProgress(line);
    }
    await delay(Math.min(pause, deadline - Date.now()));
  }
}
