import { HookFailure, ensureNamespace, rollOut, runHooks, type Waiting } from '@rukpak/engine';
import type { KubeObject } from '@rukpak/kube';

import { failedEntry, runningEntry, type Entry, type Revision } from '../revisions/model.js';
import type { Pass } from './pass.js';

/** Takes the newest revision as far towards installed as it goes without waiting. Undefined once it is there. */
export async function install(
  pass: Pass,
  entry: Entry,
  revision: Revision,
  objects: readonly KubeObject[],
): Promise<Waiting | undefined> {
  const { runtime, deployment, history, scope } = pass;
  await ensureInstallNamespace(pass, revision, objects);

  const before = await hooks(pass, 'pre', entry, revision);
  if (before) return before;
  const previous = await history.revisionOf(runningEntry(history.ledger));
  const undone = await history.revisionOf(failedEntry(history.ledger));
  const rollout = await rollOut(scope, objects, {
    installed: false,
    previous: previous?.objects,
    undoes: undone?.objects,
  });
  if (rollout.state === 'waiting') return rollout;
  const after = await hooks(pass, 'post', entry, revision);
  if (after) return after;

  await record(pass, entry, revision);
  await history.changeLatest({ state: 'installed', pruned: revision.leftovers.length === 0 });
  const subject = `revision ${entry.number} (Bundle ${entry.bundle})`;
  if (entry.operation === 'rollback')
    await runtime.events.record(deployment, 'RolledBack', `Rolled back to revision ${entry.restores}, as ${subject}`);
  else if (entry.operation === 'upgrade') await runtime.events.record(deployment, 'Upgraded', `Upgraded to ${subject}`);
  else await runtime.events.record(deployment, 'Installed', `Installed ${subject}`);
  return undefined;
}

/** Tells the format how a revision ended. It comes before the ledger write, so that a crash repeats it. */
export async function record(
  { runtime, scope }: Pass,
  { id, operation }: Entry,
  { memo, namespace }: Revision,
  failure?: string,
): Promise<void> {
  await runtime.format.record?.(
    { id, operation, memo, failure },
    { name: scope.owner, namespace, cluster: scope.client },
  );
}

export async function ensureInstallNamespace(
  { runtime, scope }: Pass,
  { namespace }: Revision,
  objects: readonly KubeObject[],
): Promise<void> {
  if (namespace !== runtime.store.namespace) await ensureNamespace(scope, namespace, objects);
}

async function hooks(pass: Pass, when: 'pre' | 'post', entry: Entry, revision: Revision): Promise<Waiting | undefined> {
  const { runtime, history, scope } = pass;
  const event = `${when}-${entry.operation}` as const;
  const save = async (progress: number, changes: Partial<Entry> = {}): Promise<void> => {
    await history.changeLatest({ ...changes, hooks: { ...history.latest?.hooks, [event]: progress } });
  };
  try {
    const progress = history.latest?.hooks?.[event] ?? 0;
    return await runHooks(scope, revision.hooks, {
      event,
      id: entry.id,
      timeoutMs: runtime.options.hookTimeout,
      progress,
      save,
    });
  } catch (error) {
    if (entry.operation !== 'rollback' || !(error instanceof HookFailure)) throw error;
    // There is nothing further to go back to, so the objects are restored all the same and status names the hook.
    await save(Number.MAX_SAFE_INTEGER, { failure: error.message });
    await error.cleanUp();
    return undefined;
  }
}
