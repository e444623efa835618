import { isDeepStrictEqual } from 'node:util';

import { fieldAt, groupOf, isRecord, type KubeObject } from '@rukpak/kube';

export interface IgnoreRule {
  group?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  jsonPointers: string[];
}

type Path = string[];

/** The fields that the rules leave alone, less those that an upgrade from `previous` changes on purpose. */
export function ignoredPaths(rules: readonly IgnoreRule[], manifest: KubeObject, previous?: KubeObject): Path[] {
  const { name, namespace } = manifest.metadata;
  const actual = { group: groupOf(manifest.apiVersion), kind: manifest.kind, name, namespace };
  return rules
    .filter((rule) =>
      (['group', 'kind', 'name', 'namespace'] as const).every((by) => (rule[by] ?? actual[by]) === actual[by]),
    )
    .flatMap((rule) => rule.jsonPointers)
    .map((pointer) =>
      pointer
        .split('/')
        .slice(1)
        .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')),
    )
    .filter((path) => !previous || isDeepStrictEqual(fieldAt(previous, ...path), fieldAt(manifest, ...path)));
}

/** The manifest with the live values at these paths. Leaving a field out instead would reset it if only we own it. */
export function withLiveValues(manifest: KubeObject, live: KubeObject, paths: Path[]): KubeObject {
  return paths.reduce((result, path) => graft(result, live, path) as KubeObject, manifest);
}

function graft(declared: unknown, live: unknown, [step, ...rest]: Path): unknown {
  if (step === undefined) return live;
  if (fieldAt(declared, step) === undefined) return declared;
  if (Array.isArray(declared)) {
    // An injected sidecar shifts positions, so items are paired by name where they have one.
    const name = fieldAt(declared, step, 'name');
    const named = name !== undefined && Array.isArray(live) && rest[0] !== 'name';
    const liveItem: unknown = named ? live.find((item) => fieldAt(item, 'name') === name) : fieldAt(live, step);
    if (liveItem === undefined && rest.length > 0) return declared;
    const items = declared.with(Number(step), graft(declared[Number(step)], liveItem, rest));
    return items.filter((item) => item !== undefined);
  }
  return isRecord(declared) ? { ...declared, [step]: graft(declared[step], fieldAt(live, step), rest) } : declared;
}
