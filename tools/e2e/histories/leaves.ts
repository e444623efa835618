import { fieldAt, isRecord } from '@rukpak/kube';

/** A step is a field's name, or a named entry of a list. */
export type LeafPath = (string | { name: unknown })[];

/** The places of all scalars, empty values and unnamed lists. It knows nothing of how the engine compares. */
export function leavesOf(value: unknown, path: LeafPath = []): LeafPath[] {
  if (isRecord(value) && Object.keys(value).length > 0 && !isWhole(path))
    return Object.entries(value).flatMap(([name, member]) => leavesOf(member, [...path, name]));
  if (Array.isArray(value) && value.length > 0 && value.every((item) => nameOf(item, path) !== undefined))
    return value.flatMap((item) => leavesOf(item, [...path, { name: nameOf(item, path) }]));
  return value === undefined ? [] : [path];
}

export function valueAt(root: unknown, path: LeafPath): unknown {
  return path.reduce<unknown>((value, step, depth) => {
    if (typeof step === 'string') return fieldAt(value, step);
    return Array.isArray(value) ? value.find((item) => nameOf(item, path.slice(0, depth)) === step.name) : undefined;
  }, root);
}

export function describeLeaf(path: LeafPath): string {
  return path.map((step) => (typeof step === 'string' ? `.${step}` : `[${String(step.name)}]`)).join('') + '.';
}

/** Sets the value at a JSON pointer in place, and removes it if it is undefined. */
export function setAt(root: unknown, pointer: string, value: unknown): void {
  const steps = pointer.split('/').slice(1);
  const parent = fieldAt(root, ...steps.slice(0, -1)) as Record<string, unknown> | undefined;
  const name = steps.at(-1) ?? '';
  if (parent && value === undefined) delete parent[name];
  else if (parent) parent[name] = structuredClone(value);
}

function nameOf(item: unknown, list: LeafPath): unknown {
  return list.at(-1) === 'tags' ? item : fieldAt(item, 'name');
}

/** Kubernetes treats a selector as one value. */
function isWhole(path: LeafPath): boolean {
  return /[sS]elector$/.test(String(path.at(-1)));
}
