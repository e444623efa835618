import type { BundleDeployment } from '@rukpak/api';
import {
  hooksFor,
  type FailedJobs,
  type HookEvent,
  type Removable,
  type RetentionPolicy,
  type Step,
  type Target,
} from '@rukpak/engine';
import { syncFailSteps, syncSteps } from '@rukpak/engine/internal';
import { NAMESPACE, isKind } from '@rukpak/kube';
import { failedEntry, runningEntry, type Entry, type Operation } from '@rukpak/lifecycle';

import type { History } from './history.js';
import { distinct, hookRefsOf, without, type Revision } from './revision.js';
import { deferredCrdSteps, withSharedCrdsFirst } from './shared-crd-steps.js';
import { usesWaves } from './waves/uses-waves.js';

/** A deployment with its history. The provisioner executes the steps made for it, and the command line previews them. */
export interface Installation {
  deployment: BundleDeployment;
  history: History;
  systemNamespace: string;
  hookTimeoutMs: number;
}

/** Installs a revision whose objects have been supplemented. What it drops is pruned later, by `pruneSteps`. */
export async function rolloutSteps(
  installation: Installation,
  { operation, hooks: progress }: Pick<Entry, 'operation' | 'hooks'>,
  revision: Revision,
): Promise<Step[]> {
  const { history } = installation;
  const running = runningEntry(history.ledger);
  const previous = await history.revisionOf(running);
  const undone = operation === 'rollback' ? await history.revisionOf(failedEntry(history.ledger)) : undefined;
  const since = history.ledger.entries.filter(({ number }) => number > (running?.number ?? 0));
  const attempted = await Promise.all(
    since.map((entry) => history.revisionOf(entry.id === revision.id ? undefined : entry)),
  );
  const hooks = (event: HookEvent): Step => hooksStep(installation, revision, event, progress?.[event]);
  const apply = {
    type: 'apply',
    objects: revision.objects,
    assumedKinds: revision.assumedKinds,
    previous: previous?.objects,
    undoes: undone?.objects,
    attempted: attempted.flatMap((other) => (other ? [other.objects] : [])),
  } as const;
  const sync = {
    // An old migration must not run against what a newer one has changed.
    hooks: operation === 'rollback' ? [] : revision.hooks,
    runId: revision.id,
    timeoutMs: installation.hookTimeoutMs,
    progress: progress?.Sync ?? 0,
  };
  const { beforeHooks, rest } = withSharedCrdsFirst(apply, hooksFor(revision.hooks, `pre-${operation}`));
  return [
    ...namespaceSteps(installation, revision),
    ...deferredCrdSteps(revision),
    ...beforeHooks,
    hooks(`pre-${operation}`),
    ...(revision.syncWaves ? syncSteps(rest, sync) : [rest]),
    hooks(`post-${operation}`),
  ];
}

/** Runs the `SyncFail` hooks of a revision whose rollout has failed. */
export function failureSteps({ hookTimeoutMs }: Installation, entry: Entry, { id, hooks }: Revision): Step[] {
  return syncFailSteps({ hooks, runId: id, timeoutMs: hookTimeoutMs, progress: entry.hooks?.SyncFail ?? 0 });
}

/** All that it takes to get to a revision that is not entered yet. */
export async function upgradeSteps(
  installation: Installation,
  operation: Operation,
  revision: Revision,
): Promise<Step[]> {
  return [
    ...(await rolloutSteps(installation, { operation }, revision)),
    ...pruneSteps(installation, revision.leftovers),
  ];
}

export function repairSteps({ objects }: Pick<Revision, 'objects'>, failedJobs?: FailedJobs): Step[] {
  return [{ type: 'repair', objects, failedJobs }];
}

/** The system namespace is known to exist. */
export function namespaceSteps({ systemNamespace }: Installation, revision: Revision): Step[] {
  return revision.namespace === systemNamespace ? [] : [namespaceStep(revision)];
}

export function namespaceStep({ namespace: name, objects }: Pick<Revision, 'namespace' | 'objects'>): Step {
  const declared = objects.find((object) => isKind(object, NAMESPACE) && object.metadata.name === name);
  return { type: 'namespace', name, declared };
}

export function pruneSteps({ deployment, systemNamespace }: Installation, refs: readonly Removable[]): Step[] {
  return [{ type: 'remove', refs, policy: retentionPolicy(deployment, systemNamespace) }];
}

export async function uninstallSteps(installation: Installation, target: Target): Promise<Step[]> {
  const { history } = installation;
  const { prerequisites = [], uninstallHooks } = history.ledger;
  const running = await history.revisionOf(runningEntry(history.ledger));
  const hookRefs = (event: HookEvent): Removable[] =>
    hookRefsOf({ hooks: hooksFor(running?.hooks ?? [], event), spared: [] });
  const hooks = (event: HookEvent): Step[] =>
    running
      ? [{ ...hooksStep(installation, running, event, uninstallHooks?.[event]), needsNamespace: running.namespace }]
      : [];
  const inventory = distinct([...prerequisites, ...hookRefs('pre-delete'), ...(await history.inventory(target))]);
  return [
    ...hooks('pre-delete'),
    ...pruneSteps(installation, without(inventory, hookRefs('post-delete'))),
    ...hooks('post-delete'),
    ...pruneSteps(installation, hookRefs('post-delete')),
  ];
}

export function retentionPolicy({ spec, metadata }: BundleDeployment, systemNamespace: string): RetentionPolicy {
  const isDeleted = metadata.deletionTimestamp !== undefined;
  const syncOption = isDeleted ? 'Delete' : 'Prune';
  return {
    // Purge is about deleting the deployment. An upgrade never purges.
    purge: spec.deletionPolicy === 'Purge' && isDeleted,
    syncOption: usesWaves(spec, spec.template.spec.provisionerClassName) ? syncOption : undefined,
    protectedNamespaces: [systemNamespace, spec.installNamespace ?? systemNamespace],
  };
}

function hooksStep(
  { hookTimeoutMs }: Installation,
  { id, hooks }: Revision,
  event: HookEvent,
  progress = 0,
): Step & { type: 'hooks' } {
  return { type: 'hooks', hooks, event, runId: id, timeoutMs: hookTimeoutMs, progress };
}
