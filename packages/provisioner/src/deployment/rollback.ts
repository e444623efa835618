import { isApplied } from '@rukpak/engine';
import { CRD, isKind, keyOf, refOf, type KubeObject } from '@rukpak/kube';

import { inventoryOf, without, type Entry, type Revision } from '../revisions/model.js';
import { record } from './install.js';
import type { Pass } from './pass.js';
import { desiredObjects } from './supplement.js';

export async function markFailed(pass: Pass, entry: Entry, revision: Revision, failure: string): Promise<void> {
  const { runtime, deployment, history } = pass;
  await record(pass, entry, revision, failure);
  await history.changeLatest({ state: 'failed', failure, onProbation: undefined });
  await runtime.events.record(deployment, entry.operation === 'install' ? 'InstallFailed' : 'UpgradeFailed', failure);
}

/** Enters the last good revision again as a new one, as Helm does, so that it rolls out like any other. */
export async function appendRollback(
  pass: Pass,
  failed: { entry: Entry; revision: Revision },
  good: { entry: Entry; revision: Revision },
): Promise<void> {
  const { runtime, history } = pass;
  const objects = await restorableObjects(pass, failed.revision, good.revision);
  const restored = [...objects, ...good.revision.hooks].map(refOf);
  const spared = without(failed.revision.hooks.map(refOf), restored);
  const leftovers = without(inventoryOf(failed.entry, failed.revision), [...restored, ...spared]);
  const { bundle, generation, inputDigest, inputs, pinnedTo, number } = good.entry;
  await history.append(
    { operation: 'rollback', state: 'applying', restores: number, bundle, generation, inputDigest, inputs, pinnedTo },
    { ...good.revision, id: crypto.randomUUID(), objects, leftovers, spared, inherited: [] },
    runtime.options.limits,
  );
}

/** No CRD goes back, because resources may already be stored in its new shape. Nor does a claim, which cannot shrink. */
async function restorableObjects(pass: Pass, failed: Revision, good: Revision): Promise<KubeObject[]> {
  const { scope } = pass;
  const objects = new Map<string, KubeObject>();
  for (const object of good.objects) {
    // A revision in between, or another release that shares the CRD, may have changed it too.
    const changed = isKind(object, CRD) && !(await isApplied(scope, object));
    const live = changed ? await scope.client.get(refOf(object)) : undefined;
    objects.set(keyOf(refOf(object)), live ? { ...object, spec: live.spec } : object);
  }
  const { objects: attempted } = await desiredObjects(pass, failed);
  for (const [index, stored] of failed.objects.entries()) {
    const key = keyOf(refOf(stored));
    const stays = isKind(stored, CRD) || (stored.kind === 'PersistentVolumeClaim' && objects.has(key));
    if (stays && (await isApplied(scope, attempted[index] ?? stored))) objects.set(key, stored);
  }
  return [...objects.values()];
}
