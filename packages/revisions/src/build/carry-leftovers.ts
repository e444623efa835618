import type { Removable, Target } from '@rukpak/engine';
import { isMadeByHook, outcomeOf, runsToCompletion } from '@rukpak/engine/internal';
import { refOf } from '@rukpak/kube';

import { without } from '../revision.js';
import type { BuildStep } from './request.js';

/** Lists what earlier revisions, or the tool that we take over from, installed and this revision drops. */
export const carryLeftovers: BuildStep = async (draft, { cluster }) => {
  const inventory = cluster ? await cluster.history.inventory(cluster.target) : [];
  const superseded = (draft.supersedes ?? []).map((ref) => ({ ...ref, unlabelled: true }));
  const dropped = without<Removable>([...inventory, ...superseded], [...draft.objects, ...draft.hooks].map(refOf));
  const fates = await Promise.all(
    dropped.map(async (ref) => (cluster && ref.hook ? fateOfHook(cluster.target, ref) : 'pruned')),
  );
  const having = (fate: string): Removable[] => dropped.filter((_ref, index) => fates[index] === fate);
  return { ...draft, leftovers: having('pruned'), spared: having('spared') };
};

/** Helm never prunes what a hook has made, and charts count on it. We prune only a Job or Pod that has ended. */
async function fateOfHook({ tracker }: Target, ref: Removable): Promise<'pruned' | 'spared' | 'gone'> {
  try {
    const live = await tracker.client.get(ref, { metadataOnly: !runsToCompletion(ref) });
    if (!live) return 'gone';
    // Ordinary objects of a failed attempt are spared too, but only until this upgrade.
    return isMadeByHook(live) && !outcomeOf(live) ? 'spared' : 'pruned';
  } catch {
    return 'spared';
  }
}
