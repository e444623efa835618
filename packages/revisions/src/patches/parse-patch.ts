import { ManifestError, fieldAt, isRecord, parseYaml, type KubeObject } from '@rukpak/kube';

import { jsonPatch, parseOperations } from './json-patch.js';
import { PatchError } from './patch-error.js';
import { selectorOfPatch, selectorOfTarget, type PatchSpec, type Selector } from './select.js';
import { strategicMerge } from './strategic-merge.js';

export interface EditContext {
  warn(message: string): void;
  /** Throws once the patches have added too much. */
  spend(bytes: number): void;
}

/** One YAML document of a patch. */
export interface Edit {
  select: Selector;
  /** What it looks for, to be shown if it finds nothing. */
  wanted: string;
  /** Undefined if it deletes the object. */
  apply(object: KubeObject, context: EditContext): KubeObject | undefined;
}

export function parsePatch({ target, patch }: PatchSpec): Edit[] {
  const targeted = target && { select: selectorOfTarget(target), wanted: describeFields(target) };
  const documents = readDocuments(patch);
  if (documents.length === 0) throw new PatchError('the patch is empty: give a mapping or a list, or remove it');
  return documents.map((document): Edit => {
    if (Array.isArray(document)) {
      const operations = parseOperations(document);
      if (!targeted) throw new PatchError('a JSON patch does not say what to patch: add a target');
      return { ...targeted, apply: (object, { spend }) => checkedObject(jsonPatch(object, operations, spend)) };
    }
    if (!isRecord(document))
      throw new PatchError('the patch is neither a mapping nor a list: give its text, not the name of a file');
    if (typeof document.op === 'string' && 'path' in document)
      throw new PatchError('a JSON patch is a list: put "- " before "op"');
    const { apiVersion, kind, metadata } = document;
    const named = { apiVersion, kind, name: fieldAt(metadata, 'name'), namespace: fieldAt(metadata, 'namespace') };
    return {
      ...(targeted ?? { select: selectorOfPatch(document), wanted: describeFields(named) }),
      apply(object, { warn }) {
        const merged = strategicMerge(object, document, warn);
        return merged === undefined ? undefined : checkedObject(merged);
      },
    };
  });
}

function readDocuments(text: string): unknown[] {
  try {
    return parseYaml('patch', text).filter((document) => document !== null);
  } catch (error) {
    throw error instanceof ManifestError ? new PatchError(`line ${error.line} of the patch: ${error.problem}`) : error;
  }
}

function describeFields(fields: Record<string, unknown>): string {
  const given = Object.entries(fields).filter(([, value]) => typeof value === 'string');
  return given.map(([field, value]) => `${field} "${String(value)}"`).join(', ');
}

/** Later steps rely on what the manifest reader has checked, and a patch could undo that. */
function checkedObject(value: unknown): KubeObject {
  for (const path of ['apiVersion', 'kind', 'metadata.name']) {
    const text = fieldAt(value, ...path.split('.'));
    if (typeof text !== 'string' || text === '')
      throw new PatchError(`it leaves the object without ${path}: to drop the object, use "$patch: delete"`);
  }
  const object = value as KubeObject;
  if (typeof (object.metadata.namespace ?? '') !== 'string') throw notText('metadata.namespace');
  const metadata = { ...object.metadata };
  for (const field of ['labels', 'annotations'] as const) {
    if (metadata[field] != null) metadata[field] = asTexts(`metadata.${field}`, metadata[field]);
  }
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
  return { ...object, metadata };
}

/** kustomize takes 1 and true for text here. A fraction is refused, because 1.10 has been read as 1.1 by now. */
function asTexts(path: string, mapping: unknown): Record<string, string> {
  if (!isRecord(mapping)) throw new PatchError(`${path} must be a mapping`);
  const entries = Object.entries(mapping).map(([key, value]) => {
    if (value === null || typeof value === 'string') return [key, value];
    if (typeof value === 'boolean' || typeof value === 'bigint' || Number.isInteger(value)) return [key, String(value)];
    throw notText(`${path}.${key}`);
  });
  return Object.fromEntries(entries) as Record<string, string>;
}

function notText(path: string): PatchError {
  return new PatchError(`${path} must be a string: put its value in quotes`);
}
