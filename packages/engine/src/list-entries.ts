import { isDeepStrictEqual } from 'node:util';

import { fieldAt, groupKindOf, isRecord, recordsAt, type KubeObject } from '@rukpak/kube';

type Entry = Record<string, unknown>;

const POD_SPEC_PATHS = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];
const WORKLOAD = /^(Pod|ReplicationController|\w+\.(apps|batch))$/;

export interface Findings {
  warnings: string[];
  problems: string[];
}

/**
 * Two list entries with one key are mostly a slip, and server-side apply cannot track them. This drops the earlier
 * one where that keeps the meaning, in a copy of the object.
 */
export function collapseListEntries(original: KubeObject, findings: Findings): KubeObject {
  const kind = groupKindOf(original);
  if (kind !== 'Service' && !WORKLOAD.test(kind)) return original;
  const object = structuredClone(original);
  const portKey = (field: string) => (port: Entry) => `${String(port[field])}/${String(port.protocol ?? 'TCP')}`;
  const by = (field: string) => (entry: Entry) => String(entry[field]);

  if (kind === 'Service') collapse(object.spec, 'ports', portKey('port'), findings);
  for (const podSpec of POD_SPEC_PATHS.map((path) => fieldAt(object, ...path))) {
    collapse(podSpec, 'volumes', by('name'), findings);
    collapse(podSpec, 'imagePullSecrets', by('name'), findings);
    for (const container of [...recordsAt(podSpec, 'containers'), ...recordsAt(podSpec, 'initContainers')]) {
      collapse(container, 'env', by('name'), findings);
      collapse(container, 'ports', portKey('containerPort'), findings);
      collapse(container, 'volumeMounts', by('mountPath'), findings);
    }
  }
  return object;
}

function collapse(parent: unknown, list: string, keyOf: (entry: Entry) => string, findings: Findings): void {
  const entries = recordsAt(parent, list);
  const keys = entries.map(keyOf);
  if (!isRecord(parent) || new Set(keys).size === keys.length) return;
  const kept: Entry[] = [];
  for (const entry of entries) {
    const key = keyOf(entry);
    const index = kept.findLastIndex((other) => keyOf(other) === key);
    const earlier = kept[index];
    if (!earlier) {
      kept.push(entry);
      continue;
    }
    const merged = list === 'env' ? laterVariable(entry, kept.slice(index + 1)) : union(earlier, entry);
    if (!merged) {
      findings.warnings.push(`${list} lists ${key} twice with different meanings; both entries are kept`);
      kept.push(entry);
      continue;
    }
    findings.warnings.push(`${list} lists ${key} twice; one entry is used`);
    kept.splice(index, 1);
    kept.push(merged);
  }
  parent[list] = kept;
}

/** The last one wins, unless something up to it is built from the earlier value. */
function laterVariable(later: Entry, between: Entry[]): Entry | undefined {
  const reference = `$(${String(later.name)})`;
  return [...between, later].some(({ value }) => String(value).includes(reference)) ? undefined : later;
}

function union(a: Entry, b: Entry): Entry | undefined {
  const agree = Object.keys(a).every((field) => !(field in b) || isDeepStrictEqual(a[field], b[field]));
  return agree ? { ...a, ...b } : undefined;
}
