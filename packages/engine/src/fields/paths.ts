import { isRecord } from '@rukpak/kube';

/** A place in an object: names of fields, and positions in lists. */
export type Path = readonly (string | number)[];

export function isWithin(path: Path, ancestor: Path): boolean {
  return ancestor.length <= path.length && ancestor.every((step, index) => String(step) === String(path[index]));
}

/** A copy that shares whatever it does not change. */
export function withoutPaths<T>(value: T, paths: readonly Path[]): T {
  if (paths.length === 0) return value;
  const members = (entries: [string | number, unknown][]): [string | number, unknown][] =>
    entries.flatMap(([step, member]) => {
      const within = paths.filter((path) => isWithin(path, [step])).map((path) => path.slice(1));
      return within.some((rest) => rest.length === 0) ? [] : [[step, withoutPaths(member, within)]];
    });
  if (Array.isArray(value)) return members([...value.entries()]).map(([, item]) => item) as T;
  return isRecord(value) ? (Object.fromEntries(members(Object.entries(value))) as T) : value;
}
