import type { Files } from '@rukpak/core';
import { isRecord, ManifestError, parseYaml } from '@rukpak/kube';

import { foldKey } from '../walk/path-fields.js';
import type { Walk } from '../walk/walk.js';

const SECRET_KIND = /\bkind["']?\s*:\s*["']?Secret\b/;
const SECRET_FIELDS = new Set(['data', 'stringdata']);
/** The fields of a kustomization or a transformer whose text may be YAML. */
const INLINE_FIELDS = new Set(
  ['patch', 'patches', 'patchesStrategicMerge', 'paths', 'jsonOp', 'generators', 'transformers'].map(foldKey),
);

/** Every text in a build's inputs that is, or may become, a value of a Secret. */
export function secretValues(inputs: Files, { reads, secretFiles }: Walk): string[] {
  return [...inputs].flatMap(([path, content]) => {
    const uses = reads.get(path) ?? new Set();
    const text = content.toString();
    if (secretFiles.has(path)) return uses.has('env') ? text.split('\n').map(assignedValue) : [text];
    if (uses.has('kustomization') || uses.has('plugin') || uses.has('yaml')) return [...valuesInYaml(text)];
    if (!uses.has('resource')) return [];
    return text.split(/^---.*/m).flatMap((document) => (SECRET_KIND.test(document) ? [...valuesInYaml(document)] : []));
  });
}

function* valuesInYaml(text: string): Generator<string> {
  try {
    yield* valuesIn(parseYaml('', text), '');
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    // Of broken YAML nobody can say which part is the secret.
    yield* text.split('\n').map((line) => line.replace(/^[^:]*:\s/, ''));
  }
}

function* valuesIn(value: unknown, key: string): Generator<string> {
  if (SECRET_FIELDS.has(key)) yield* scalarsIn(value);
  else if (Array.isArray(value)) for (const entry of value) yield* valuesIn(entry, key);
  else if (typeof value === 'string' && INLINE_FIELDS.has(key)) yield* valuesInYaml(value);
  else if (isRecord(value) && value.kind !== 'ConfigMap') {
    const generatesSecret = key === 'secretgenerator' || value.kind === 'SecretGenerator';
    const patchesData = 'op' in value && /^\/(stringD|d)ata\b/.test(String(value.path));
    for (const [name, child] of Object.entries(value)) {
      if (generatesSecret && foldKey(name) === 'literals') yield* [...scalarsIn(child)].map(assignedValue);
      else if (patchesData && name === 'value') yield* scalarsIn(child);
      else yield* valuesIn(child, foldKey(name));
    }
  }
}

function* scalarsIn(value: unknown): Generator<string> {
  if (typeof value !== 'object') yield String(value);
  else for (const child of Object.values(value ?? {})) yield* scalarsIn(child);
}

/** A line without "=" is a mistake that kustomize quotes whole. */
function assignedValue(line: string): string {
  return line.slice(line.indexOf('=') + 1).replace(/^(["'])(.*)\1$/s, '$2') || line;
}
