import { rolloutHooks } from '@rukpak/engine/internal';
import { keyOf, refOf, type KubeObject } from '@rukpak/kube';
import { storedEntries } from '@rukpak/lifecycle';
import type { History, Revision } from '@rukpak/revisions';
import { InvalidArgumentError } from 'commander';

import { comparable } from './comparable.js';
import type { Difference, Differences } from './differences.js';

export type RevisionRange = [from: number, to: number];

export function parseRevisionRange(text: string): RevisionRange {
  const [, from, to] = /^([1-9]\d*)\.\.\.?([1-9]\d*)$/.exec(text) ?? [];
  if (!from || !to) throw new InvalidArgumentError('Write it like 3..5, with numbers that "rukpakctl history" lists.');
  return [Number(from), Number(to)];
}

export function compareManifests(from: readonly KubeObject[], to: readonly KubeObject[]): Difference[] {
  const byKey = (objects: readonly KubeObject[]): Map<string, KubeObject> =>
    new Map(objects.map((object) => [keyOf(refOf(object)), object]));
  const [old, current] = [byKey(from), byKey(to)];

  return [...new Map([...current, ...old])].flatMap(([key, object]): Difference[] => {
    const { before, after } = comparable({ before: old.get(key), after: current.get(key) });
    const action = !before ? 'create' : after ? 'update' : 'delete';
    return before === after ? [] : [{ action, ...refOf(current.get(key) ?? object), before, after }];
  });
}

/** How the manifests of two stored revisions differ. The cluster plays no part. */
export async function differencesBetween(history: History, name: string, range: RevisionRange): Promise<Differences> {
  const load = async (number: number): Promise<Revision> => {
    const entry = storedEntries(history.ledger).find((candidate) => candidate.number === number);
    const revision = await history.revisionOf(entry);
    if (revision) return revision;
    throw new Error(
      `revision ${number} of "${name}" ${entry ? 'is no longer stored' : 'does not exist'}: see "rukpakctl history ${name}"`,
    );
  };
  const [from, to] = [await load(range[0]), await load(range[1])];
  const changes = compareManifests([...from.objects, ...from.hooks], [...to.objects, ...to.hooks]);
  const due = range[0] < range[1] ? rolloutHooks(to.hooks, 'upgrade') : [];
  const hooks = due.map(({ event, hook }) => ({ event, ...refOf(hook) }));
  return { changes, reapplied: [], hooks };
}
