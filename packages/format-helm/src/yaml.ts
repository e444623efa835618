import { InvalidInput } from '@rukpak/core';
import { ManifestError, isRecord, messageOf, parseManifestFiles, parseYaml, type Manifest } from '@rukpak/kube';

export type Mapping = Record<string, unknown>;

export async function readObjects(
  files: [name: string, content: Buffer | string][],
  signal?: AbortSignal,
): Promise<Manifest[]> {
  return parseManifestFiles(files, signal).catch((cause: unknown) => {
    throw cause instanceof ManifestError ? new InvalidInput(cause.message, { cause }) : cause;
  });
}

/** Reads a YAML file of settings. Like Helm, it merges the documents of a file that has several. */
export function parseMapping(file: string, content: Buffer | string): Mapping {
  let documents: unknown[];
  try {
    documents = parseYaml(file, content);
  } catch (cause) {
    throw new InvalidInput(messageOf(cause), { cause });
  }
  const mappings = documents.filter((document) => document !== null);
  if (!mappings.every(isRecord)) throw new InvalidInput(`${file} must be a YAML mapping, with lines like "key: value"`);
  return mappings.reduce(mergeMappings, {});
}

/** Mappings merge key by key. Anything else in `over`, null included, replaces what is under it. */
export function mergeMappings(under: Mapping, over: Mapping): Mapping {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const earlier = merged.get(key);
    merged.set(key, isRecord(earlier) && isRecord(value) ? mergeMappings(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}
