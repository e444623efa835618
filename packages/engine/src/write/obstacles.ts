import { isDeepStrictEqual } from 'node:util';

import { ApiError, fieldAt, type KubeObject } from '@rukpak/kube';

import type { Overlay } from '../fields/overlay.js';
import type { Path } from '../fields/paths.js';
import { isBuiltIn } from '../served-kinds.js';

/** Asks the API server what it would make of the merged object without these undeclared fields. */
export type Rehearse = (omitted: readonly Path[]) => Promise<KubeObject | ApiError>;

/** Undeclared fields that would bring a changed value back, as `serviceAccount` does for `serviceAccountName`. */
export async function aliasesIn(laid: Overlay, live: KubeObject, rehearse: Rehearse): Promise<Path[]> {
  if (!isBuiltIn(live)) return [];
  const suspects = changedPaths(laid).flatMap((changed) => {
    const stale = fieldAt(live, ...changed);
    if (typeof stale !== 'string') return [];
    const twins = laid.extras.filter(
      ({ path }) => areSiblings(path, changed) && fieldAt(laid.merged, ...path) === stale,
    );
    return twins.map(({ path }) => ({ path, changed, stale }));
  });
  if (suspects.length === 0) return [];
  const result = await rehearse([]);
  const returns = ({ changed, stale }: (typeof suspects)[number]): boolean =>
    result instanceof ApiError || fieldAt(result, ...changed) === stale;
  return suspects.filter(returns).map(({ path }) => path);
}

/**
 * The fewest undeclared fields that must go for the server to accept the declared ones, such as another alternative
 * of a union. Those beside a change are tried first, and others' before defaults. If none helps, `result` is the refusal.
 */
export async function findObstacles(
  laid: Overlay,
  known: readonly Path[],
  rehearse: Rehearse,
): Promise<{ omitted: readonly Path[]; result: KubeObject | ApiError }> {
  const untouched = await rehearse(known);
  if (!(untouched instanceof ApiError)) return { omitted: known, result: untouched };

  const changed = changedPaths(laid);
  const rankOf = ({ path, foreign }: Overlay['extras'][number]): number =>
    (changed.some((other) => areSiblings(path, other)) ? 0 : 2) + (foreign ? 0 : 1);
  const isAccepted = async (paths: Path[]): Promise<boolean> =>
    !((await rehearse([...known, ...paths])) instanceof ApiError);

  const suspects: Path[] = [];
  for (const rank of [0, 1, 2, 3]) {
    const more = laid.extras.filter((extra) => rankOf(extra) === rank).map(({ path }) => path);
    suspects.push(...more);
    if (more.length === 0 || !(await isAccepted(suspects))) continue;
    const omitted = [...known, ...(await fewest([], suspects, isAccepted))];
    return { omitted, result: await rehearse(omitted) };
  }
  return { omitted: known, result: untouched };
}

/** Bisects for a least part of `candidates` that suffices together with `base`. All of them do, and `base` alone does not. */
async function fewest<T>(base: T[], candidates: T[], suffices: (items: T[]) => Promise<boolean>): Promise<T[]> {
  if (candidates.length <= 1) return candidates;
  const [early, late] = [candidates.slice(0, candidates.length >> 1), candidates.slice(candidates.length >> 1)];
  if (await suffices([...base, ...early])) return fewest(base, early, suffices);
  const ofLate = await fewest([...base, ...early], late, suffices);
  if (await suffices([...base, ...ofLate])) return ofLate;
  return [...(await fewest([...base, ...ofLate], early, suffices)), ...ofLate];
}

function changedPaths({ drift, doubts, dropped }: Overlay): Path[] {
  return [...drift, ...doubts, ...dropped];
}

function areSiblings(a: Path, b: Path): boolean {
  return a.length === b.length && isDeepStrictEqual(a.slice(0, -1), b.slice(0, -1));
}
