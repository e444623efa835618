import { isApplied } from '@rukpak/engine';
import { CRD, isKind, keyOf, refOf } from '@rukpak/kube';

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

/**
 * Enters the last good revision again as a new one, as Helm does, so that it rolls out like any other. CRDs that the
 * failed revision applied stay as they are: resources may already be stored in their new shape.
 */
export async function appendRollback(
  pass: Pass,
  failed: { entry: Entry; revision: Revision },
  good: { entry: Entry; revision: Revision },
): Promise<void> {
  const { runtime, history, scope } = pass;
  const objects = new Map(good.revision.objects.map((object) => [keyOf(refOf(object)), object]));
  const { objects: attempted } = await desiredObjects(pass, failed.revision);
  for (const [index, stored] of failed.revision.objects.entries()) {
    if (isKind(stored, CRD) && (await isApplied(scope, attempted[index] ?? stored)))
      objects.set(keyOf(refOf(stored)), stored);
  }

  const restored = [...objects.values(), ...good.revision.hooks].map(refOf);
  const spared = without(failed.revision.hooks.map(refOf), restored);
  const leftovers = without(inventoryOf(failed.entry, failed.revision), [...restored, ...spared]);
  const { bundle, generation, inputDigest, inputs, pinnedTo, number } = good.entry;
  await history.append(
    { operation: 'rollback', state: 'applying', restores: number, bundle, generation, inputDigest, inputs, pinnedTo },
    { ...good.revision, id: crypto.randomUUID(), objects: [...objects.values()], leftovers, spared, inherited: [] },
    runtime.options.limits,
  );
}
