import { CRD, NoSuchKindError, groupKindOf, isKind, keyOf, refOf, type KubeObject } from '@rukpak/kube';

import { checkCrdUpgrade } from './crd-safety.js';
import { RolloutError, combine, forEachObject } from './errors.js';
import { manifestHash } from './marks.js';
import { claim } from './ownership.js';
import type { Scope } from './scope.js';

export interface PreflightOptions {
  /** Keys of the objects that are ours already. */
  inventory: ReadonlySet<string>;
  /** Asks the server about objects that the watch does not show. Without it, an unowned one is found when applied. */
  thorough: boolean;
}

export interface Preflight {
  /** Keys of objects that exist but are not in the inventory. Undoing the rollout must not delete them. */
  inherited: string[];
  warnings: string[];
}

/** Finds conflicts and unsafe CRD changes without writing. */
export async function preflight(
  scope: Scope,
  objects: readonly KubeObject[],
  options: PreflightOptions,
): Promise<Preflight> {
  const result: Preflight = { inherited: [], warnings: [] };
  const errors = await forEachObject(objects, refOf, async (object) => {
    const ref = refOf(object);
    // A kind that this rollout defines has no objects yet.
    if (!(await scope.client.discovery.served()).kinds.has(groupKindOf(ref))) return;
    const known = options.inventory.has(keyOf(ref));
    const { seen, synced } = await scope.tracker.look(scope.owner, ref);
    const isCrd = isKind(ref, CRD);
    if (seen?.owner === scope.owner && known && (!isCrd || seen.hash === manifestHash(object))) return;
    if (!seen && synced && !options.thorough && !isCrd) return;

    const live = await scope.client.get(ref).catch((error: unknown) => {
      if (error instanceof NoSuchKindError) return undefined;
      throw error;
    });
    if (!live || live.metadata.deletionTimestamp) return;
    const decision = await claim(scope, object, live, known);
    if (!known) result.inherited.push(keyOf(ref));
    if (!isCrd || decision === 'borrow') return;
    const { harms, warnings } = await checkCrdUpgrade(scope.client, live, object);
    result.warnings.push(...warnings);
    if (harms.length > 0) throw new RolloutError('passing', harms.join('\n'));
  });
  if (errors.length > 0) throw combine(errors);
  return result;
}
