import { BUNDLE, BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { ChunkStore } from '@rukpak/core';
import { summarize, messageOf, type KubeClient } from '@rukpak/kube';

import { judgeVersion } from '../check/cluster.js';
import { serverVersion } from '../cluster-access.js';
import { counted, say, warn } from '../output/messages.js';
import { planBundle } from './bundles.js';
import { planCrdUpdate } from './crds.js';
import { findOldControllers, planStop } from './old-controllers.js';
import { readResources, type MigrateOptions, type Migration, type Resources, type Step } from './plan.js';
import { planRescue } from './rescue.js';
import { planTakeover } from './takeover.js';

export async function migrate(client: KubeClient, options: MigrateOptions): Promise<void> {
  const migration = { client, options, store: new ChunkStore(client, options.systemNamespace), warn: warnOnce() };
  const { stop, takeovers, commit } = await planAll(migration).catch((cause: unknown) => {
    throw new Error(`${messageOf(cause)}\nThis run changed nothing`, { cause });
  });
  const steps = [...stop, ...takeovers, ...commit];
  if (steps.length === 0) return say('nothing to migrate');
  if (options.dryRun) {
    for (const { description } of steps) say(`would ${description}`);
    return say(`dry run: ${counted(steps.length, 'step')}, and nothing was changed`);
  }

  try {
    await run(stop);
    // RukPak may have installed or upgraded something until it stopped.
    await run(await planTakeovers(migration, await readResources(migration)));
    await run(commit);
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\nThe migration is not finished: run "rukpakctl migrate" again`, { cause });
  }
  say('migrated: now deploy the provisioners, and do not delete RukPak by its manifests, which hold the CRDs');
}

/** Writes nothing, and throws on whatever would stop the migration halfway. */
async function planAll(migration: Migration): Promise<Record<'stop' | 'takeovers' | 'commit', Step[]>> {
  const version = judgeVersion(await serverVersion(migration.client));
  if (version.result === 'failed') throw new Error(`Kubernetes ${version.message}`);
  // Our provisioners cannot watch deployments under RukPak's CRD, so one that is deployed early waits for this step.
  const commit = await planCrdUpdate(migration, BUNDLE_DEPLOYMENT.kind);
  const bundleCrd = await planCrdUpdate(migration, BUNDLE.kind);
  const old = await findOldControllers(migration);
  const resources = await readResources(migration);
  const takeovers = await planTakeovers(migration, resources);
  const rescue = await planEach(resources.bundles, (bundle) => planRescue(migration, bundle, old.deployments));
  return { stop: [...rescue, ...planStop(migration, old), ...bundleCrd], takeovers, commit };
}

async function planTakeovers(migration: Migration, { deployments, bundles }: Resources): Promise<Step[]> {
  const takeovers = await planEach(deployments, (deployment) =>
    planTakeover(migration, deployment, bundles).catch((cause: unknown) => {
      const { name } = deployment.metadata;
      const remedy = `With --skip ${name}, its provisioner renders it anew instead`;
      throw new Error(`BundleDeployment "${name}": ${messageOf(cause)}. ${remedy}`, { cause });
    }),
  );
  return [...bundles.flatMap((bundle) => planBundle(migration, bundle)), ...takeovers];
}

/** Reports every item's problem at once. */
async function planEach<T>(items: T[], plan: (item: T) => Promise<Step[]>): Promise<Step[]> {
  const steps: Step[] = [];
  const problems: string[] = [];
  for (const item of items) {
    await plan(item).then(
      (planned) => steps.push(...planned),
      (error: unknown) => problems.push(messageOf(error)),
    );
  }
  if (problems.length > 0) throw new Error(summarize(problems));
  return steps;
}

async function run(steps: Step[]): Promise<void> {
  for (const step of steps) {
    say(step.description);
    await step.run().catch((cause: unknown) => {
      throw new Error(`cannot ${step.description}: ${messageOf(cause)}`, { cause });
    });
  }
}

/** Deployments are planned twice. */
function warnOnce(): Migration['warn'] {
  const said = new Set<string>();
  return (text) => {
    if (!said.has(text)) warn(text);
    said.add(text);
  };
}
