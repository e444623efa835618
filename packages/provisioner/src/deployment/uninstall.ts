import { OWNER_NAME_LABEL } from '@rukpak/api';
import { HookFailure, hooksFor, redact, removeObjects, runHooks, type Waiting } from '@rukpak/engine';
import { NAMESPACE, hasStatus, messageOf, refOf } from '@rukpak/kube';

import { distinct, runningEntry, without, type Revision } from '../revisions/model.js';
import { deleteBundles, wasOrphaned } from './generated-bundles.js';
import { announceKept, retentionPolicy, type Pass } from './pass.js';

/** Removes the objects, then what is stored, then the Bundles. Undefined once the finalizer may go. */
export async function uninstall(pass: Pass): Promise<Waiting | undefined> {
  const { runtime, deployment, history, scope } = pass;
  const orphaned = await wasOrphaned(runtime, deployment);
  if (!orphaned && deployment.spec.deletionPolicy !== 'Orphan' && !history.ledger.uninstalled) {
    const wait = await removeInstallation(pass);
    if (wait) return wait;
    if (history.latest) await history.change({ uninstalled: true });
  }
  await runtime.revisions.deleteAll(scope.owner);
  // The garbage collector would do it too, but only at its own pace.
  if (!orphaned) await deleteBundles(runtime, scope.owner);
  return undefined;
}

async function removeInstallation(pass: Pass): Promise<Waiting | undefined> {
  const { runtime, deployment, history, scope } = pass;
  const newest = await history.newestStored();
  if (history.latest && !newest) {
    throw new Error(
      'the Secrets of its revisions are lost, so its objects are unknown: set spec.deletionPolicy: Orphan, and delete ' +
        `those labelled ${OWNER_NAME_LABEL}=${scope.owner} yourself`,
    );
  }
  const policy = retentionPolicy(deployment, runtime.store.namespace);
  const running = await history.revisionOf(runningEntry(history.ledger));
  const hooks = running?.hooks ?? [];
  const deleteHooks = [...hooksFor(hooks, 'pre-delete'), ...hooksFor(hooks, 'post-delete')].map(refOf);
  const lastHooks = hooksFor(hooks, 'post-delete').map(refOf);
  const inventory = distinct([...(history.ledger.prerequisites ?? []), ...deleteHooks, ...(await history.inventory())]);

  const before = running && (await runDeleteHooks(pass, 'pre-delete', running));
  if (before) return before;
  const removal = await removeObjects(scope, without(inventory, lastHooks), policy);
  if (removal.state === 'waiting') return removal;
  const after = running && (await runDeleteHooks(pass, 'post-delete', running));
  if (after) return after;
  const lastRemoval = await removeObjects(scope, lastHooks, policy);
  if (lastRemoval.state === 'waiting') return lastRemoval;

  const namespace = newest?.revision.namespace;
  if (namespace) await runtime.format.forget?.({ name: scope.owner, namespace, cluster: scope.client });
  await announceKept(pass, [...removal.kept, ...lastRemoval.kept]);
  return undefined;
}

async function runDeleteHooks(
  pass: Pass,
  event: 'pre-delete' | 'post-delete',
  revision: Revision,
): Promise<Waiting | undefined> {
  const { runtime, deployment, history, scope } = pass;
  if (hooksFor(revision.hooks, event).length === 0 || (await namespaceIsGone(pass, revision.namespace)))
    return undefined;
  const save = (progress: number): Promise<void> =>
    history.change({ uninstallHooks: { ...history.ledger.uninstallHooks, [event]: progress } });
  try {
    const progress = history.ledger.uninstallHooks?.[event] ?? 0;
    return await runHooks(scope, revision.hooks, {
      event,
      id: revision.id,
      timeoutMs: runtime.options.hookTimeout,
      progress,
      save,
    });
  } catch (error) {
    const problem = redact(messageOf(error), revision.hooks);
    if (deployment.spec.deletionPolicy === 'Purge' && error instanceof HookFailure)
      return void (await save(Number.MAX_SAFE_INTEGER));
    const remedy =
      'Delete the hook to run it again, or set spec.deletionPolicy: Orphan stops here, and Purge goes on and deletes data too';
    throw new Error(error instanceof HookFailure ? `${problem}. ${remedy}` : problem, { cause: error });
  }
}

/** A hook cannot be created in it, and there is nothing left in it to wind down. */
async function namespaceIsGone({ scope }: Pass, name: string): Promise<boolean> {
  try {
    const namespace = await scope.client.get({ ...NAMESPACE, name }, { metadataOnly: true });
    return !namespace || namespace.metadata.deletionTimestamp !== undefined;
  } catch (error) {
    if (hasStatus(error, 403)) return false;
    throw error;
  }
}
