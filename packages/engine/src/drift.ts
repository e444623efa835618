import { fieldAt, isRecord, type FieldSet, type KubeObject } from '@rukpak/kube';

import { entryFor, hasKey, isLeaf, ownedFields } from './managed-fields.js';

/**
 * Whether the live object still has everything that the manifest declares, decided without a write.
 *
 * Comparing values alone would see drift wherever the server or a webhook rewrites one ("1000m" becomes "1"), so a
 * field that is still ours counts as intact. With `byValue`, so does one that somebody else set to the same value.
 */
export function isIntact(manifest: KubeObject, live: KubeObject, { byValue = false } = {}): boolean {
  const { apiVersion, kind, metadata, ...body } = manifest;
  const { name, namespace, ...declared } = metadata;
  const fields = ownedFields(live);
  return fields !== undefined && holds({ ...body, metadata: declared }, live, fields, byValue);
}

function holds(declared: unknown, live: unknown, fields: FieldSet | undefined, byValue: boolean): boolean {
  if (declared === null || declared === undefined) return true;
  if (isRecord(declared)) {
    // A map without members is either ours as a whole, or has lost them all. Only the values can tell.
    const opaque = fields !== undefined && isLeaf(fields);
    return Object.entries(declared).every(([name, value]) =>
      holds(value, fieldAt(live, name), fields?.[`f:${name}`], byValue || opaque),
    );
  }
  if (fields && isLeaf(fields)) return true;
  if (!Array.isArray(declared)) return byValue && (declared === live || (live === undefined && !declared));

  const items: unknown[] = Array.isArray(live) ? live : [];
  if (!fields) {
    return (
      declared.length === items.length && declared.every((item, index) => holds(item, items[index], undefined, byValue))
    );
  }
  return declared.every((item) => {
    const entry = entryFor(fields, item);
    if (!entry) return items.some((other) => holds(item, other, undefined, byValue));
    const liveItem = items.find((other) => hasKey(other, entry.key));
    return holds(item, liveItem, entry.fields, byValue);
  });
}
