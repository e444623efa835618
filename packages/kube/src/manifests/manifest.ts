import { isRecord, type KubeObject } from '../objects.js';
import type { AliasBudget } from './limits.js';
import { readDocuments } from './documents.js';
import { withStandInName } from './generated-name.js';
import { ManifestError } from './manifest-error.js';

export interface Manifest {
  object: KubeObject;
  /** `file:line` of its document. A member of a List adds its place, as in `all.yaml:1 items[2]`. */
  origin: string;
  /** Set, with file and line, when the document repeats a key. */
  warning?: string;
}

/** The Kubernetes objects of one file, with Lists flattened. */
export function readManifests(file: string, content: Uint8Array | string, budget: AliasBudget): Manifest[] {
  const manifests: Manifest[] = [];
  for (const { value, line, warning } of readDocuments(file, content, budget)) {
    for (const [path, given] of flatten(value, '')) {
      const member = withStandInName(given);
      const problem = problemOf(member);
      if (problem) throw new ManifestError(file, line, path ? `${path}: ${problem}` : problem);
      const origin = path ? `${file}:${line} ${path}` : `${file}:${line}`;
      manifests.push({ object: member as KubeObject, origin, ...(warning && { warning }) });
    }
  }
  return manifests;
}

function* flatten(value: unknown, path: string): Generator<[path: string, member: unknown]> {
  if (!isList(value)) return yield [path, value];
  // The API server leaves kind and apiVersion out of the members of a typed list, such as a RoleList.
  const implied = value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -4) };
  for (const [index, item] of (value.items ?? []).entries()) {
    const member = isRecord(item) && !item.kind && !item.apiVersion ? { ...item, ...implied } : item;
    yield* flatten(member, `${path}${path && '.'}items[${index}]`);
  }
}

function isList(value: unknown): value is { apiVersion?: unknown; kind: string; items?: unknown[] | null } {
  if (!isRecord(value) || typeof value.kind !== 'string' || !value.kind.endsWith('List')) return false;
  return Array.isArray(value.items) || value.items === null;
}

function problemOf(value: unknown): string | undefined {
  // RukPak's wording is kept for whoever matches on it.
  if (typeof value === 'string') {
    return 'expected a Kubernetes object, found text (json: cannot unmarshal string into Go value)';
  }
  if (Array.isArray(value)) return 'expected a Kubernetes object, found a list: separate objects with "---"';
  if (!isRecord(value)) return 'expected a Kubernetes object, found a single value';

  const metadata = value.metadata ?? {};
  if (!isRecord(metadata)) return '"metadata" must be a mapping';
  const required = { kind: value.kind, apiVersion: value.apiVersion, 'metadata.name': metadata.name };
  for (const [field, text] of Object.entries(required)) {
    if (text == null || text === '') {
      const generated = field === 'metadata.name' && metadata.generateName;
      return `the object has no "${field}"${generated ? ': "generateName" cannot be applied, so give it a name' : ''}`;
    }
    if (typeof text !== 'string') return notText(field);
  }
  if (typeof (metadata.namespace ?? '') !== 'string') return notText('metadata.namespace');
  return problemOfStringMap(metadata, 'labels') ?? problemOfStringMap(metadata, 'annotations');
}

function problemOfStringMap(metadata: Record<string, unknown>, field: string): string | undefined {
  const map = metadata[field] ?? {};
  if (!isRecord(map)) return `"metadata.${field}" must be a mapping`;
  const key = Object.keys(map).find((name) => typeof (map[name] ?? '') !== 'string');
  return key === undefined ? undefined : notText(`metadata.${field}.${key}`);
}

function notText(field: string): string {
  return `"${field}" must be a string: put its value in quotes`;
}
