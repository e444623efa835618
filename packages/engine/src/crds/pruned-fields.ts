import { isDeepStrictEqual } from 'node:util';

import { fieldAt, isRecord } from '@rukpak/kube';

import type { Path } from '../fields/paths.js';

const ALWAYS_KEPT = ['apiVersion', 'kind', 'metadata'];

/** The fields of a resource that the schema `after` would prune. A default of `before` is nobody's data. */
export function prunedFields(value: unknown, before: unknown, after: unknown, path: Path = []): Path[] {
  if (Array.isArray(value)) {
    const items = fieldAt(after, 'items');
    return items ? value.flatMap((item, at) => prunedFields(item, fieldAt(before, 'items'), items, [...path, at])) : [];
  }
  if (!isRecord(value)) return [];
  const isResource = path.length === 0 || fieldAt(after, 'x-kubernetes-embedded-resource') === true;
  return Object.entries(value).flatMap(([name, member]) => {
    if (isResource && ALWAYS_KEPT.includes(name)) return [];
    const [old, next] = [schemaOf(before, name), schemaOf(after, name)];
    if (isRecord(next)) return prunedFields(member, old, next, [...path, name]);
    const isKept = next === true || fieldAt(after, 'x-kubernetes-preserve-unknown-fields') === true;
    return isKept || holdsOnlyDefaults(member, old) ? [] : [[...path, name]];
  });
}

/** The fields that one schema has and the next lacks, for when the resources cannot be read. */
export function droppedFields(before: unknown, after: unknown): Path[] {
  return prunedFields(sampleOf(before), undefined, after);
}

function schemaOf(parent: unknown, name: string): unknown {
  return fieldAt(parent, 'properties', name) ?? fieldAt(parent, 'additionalProperties');
}

function holdsOnlyDefaults(value: unknown, schema: unknown): boolean {
  if (isDeepStrictEqual(value, fieldAt(schema, 'default'))) return true;
  return (
    isRecord(value) && Object.entries(value).every(([name, item]) => holdsOnlyDefaults(item, schemaOf(schema, name)))
  );
}

/** A value that uses every field of the schema. */
function sampleOf(schema: unknown): unknown {
  const [properties, items, others] = ['properties', 'items', 'additionalProperties'].map((key) =>
    fieldAt(schema, key),
  );
  if (items) return [sampleOf(items)];
  const isOpen = others !== undefined || fieldAt(schema, 'x-kubernetes-preserve-unknown-fields') === true;
  if (!isRecord(properties) && !isOpen) return true;
  const members = Object.entries(properties ?? {}).map(([name, member]) => [name, sampleOf(member)]);
  return Object.fromEntries(isOpen ? [...members, ['*', sampleOf(others)]] : members);
}
