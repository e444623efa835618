import { isRecord, ManifestError, parseYaml, stringifyJson } from '@rukpak/kube';
import { decode } from '@rukpak/kube/internal';
import { parseAllDocuments } from 'yaml';

/** These files are parsed on the main thread, so this bounds how long other deployments wait. */
const MAX_BYTES = 2 * 1024 * 1024;

export type Mapping = Record<string, unknown>;

/** kustomize reads a kustomization as kubectl reads YAML, and only its first document. Throws `ManifestError`. */
export function readKustomization(file: string, content: Buffer): Mapping {
  const [document = {}] = parseBounded(file, content);
  if (isRecord(document)) return document;
  throw new ManifestError(file, 1, 'a kustomization must be a mapping, with fields such as "resources"');
}

/** The configurations of generators and transformers in a text, with Lists flattened. Throws `ManifestError`. */
export function readPluginConfigs(file: string, content: Buffer | string): Mapping[] {
  const checked = parseBounded(file, content);
  // These kustomize reads as YAML 1.2, in which "yes" and "on" are text. The first reading has ruled out an alias bomb.
  const documents = parseAllDocuments(decode(content).text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  const values = documents.some(({ errors }) => errors.length > 0)
    ? checked
    : documents.map((document) => JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: -1 }))) as unknown);
  return values.flatMap(flatten).map((value) => {
    if (isRecord(value)) return value;
    throw new ManifestError(file, 1, 'a generator or transformer must be a mapping, with "apiVersion: builtin"');
  });
}

/** Whether an entry that may be either is YAML, and not the name of a file. */
export function isInline(text: string): boolean {
  try {
    const values = parseBounded('', text);
    return values.length > 0 && values.every(isRecord);
  } catch (error) {
    if (error instanceof ManifestError) return false;
    throw error;
  }
}

function parseBounded(file: string, content: Buffer | string): unknown[] {
  const values = content.length > MAX_BYTES ? undefined : parseYaml(file, content);
  if (values && stringifyJson(values).length <= MAX_BYTES) return values;
  const problem = `it is larger than ${MAX_BYTES / 1024 ** 2} MiB with its aliases written out: move its patches and data into files`;
  throw new ManifestError(file, 1, problem);
}

function flatten(value: unknown): unknown[] {
  if (value === null) return [];
  const isList = isRecord(value) && String(value.kind).endsWith('List') && Array.isArray(value.items);
  return isList ? (value.items as unknown[]).flatMap(flatten) : [value];
}
