import { InvalidInput } from '@rukpak/core';
import { isRecord, parseJson, stringifyJson } from '@rukpak/kube';

import { allCharts, type Chart } from './tree.js';

const SCHEMA_FILE = 'values.schema.json';
const ROOT_ADDRESS = `file:///${SCHEMA_FILE}`;
const REFERENCE_KEYWORDS = ['$ref', '$dynamicRef', '$recursiveRef'];
const BUILT_IN_DRAFT = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;
const DATA_KEYWORD = /\/(default|examples|const|enum)(\/|$)/;
const MAX_DEPTH = 500;

export interface ConfinedSchema {
  content: Buffer;
  /** The addresses that are no longer referred to. */
  dropped: string[];
}

interface Place {
  node: Record<string, unknown>;
  pointer: string;
  /** What a relative reference here is resolved against. */
  base: string;
}

// The unpack checks a chart's schemas, and the render that follows it has the same buffers.
const confinedSchemas = new WeakMap<Buffer, ConfinedSchema>();

/** Replacements for a chart's schema files, at every depth, and a warning for each that now checks less. */
export function confineSchemas(chart: Chart): { files: Map<string, Buffer>; warnings: string[] } {
  const files = new Map<string, Buffer>();
  const warnings: string[] = [];
  for (const { prefix, files: own } of allCharts(chart)) {
    const original = own.get(SCHEMA_FILE);
    if (!original?.length) continue;
    const confined = confinedSchemas.get(original) ?? confineSchema(prefix + SCHEMA_FILE, original);
    confinedSchemas.set(original, confined);
    const { content, dropped } = confined;
    files.set(prefix + SCHEMA_FILE, content);
    if (dropped.length > 0) {
      warnings.push(
        `${prefix}${SCHEMA_FILE}: values are not checked against ${dropped.join(', ')}, as a chart may not fetch schemas. To have them checked, copy those schemas into $defs`,
      );
    }
  }
  return { files, warnings };
}

/**
 * Helm opens any file or URL that a schema refers to, with the provisioner's rights. In the result every reference
 * is a fragment, which cannot leave the document however Helm reads its `$id`s. Every object is visited, not only
 * those in a schema's place, as a pointer can make a schema of any of them.
 */
export function confineSchema(file: string, content: Buffer): ConfinedSchema {
  const schema = parseSchema(file, content);
  const places = [...placesIn(file, schema, '', ROOT_ADDRESS)];
  const leaves = ({ node }: Place): boolean =>
    hasForeignDraft(node) || references(node).some(([, target]) => !target.startsWith('#'));
  if (!places.some(leaves)) return { content, dropped: [] };

  // Parents come first, so the first place with a base is the one that declares it.
  const resources = new Map(places.toReversed().map(({ base, pointer }) => [base, pointer]));
  const dropped = new Set<string>();
  for (const { node, pointer, base } of places) {
    for (const [keyword, target] of references(node)) {
      const [address = '', fragment = ''] = (resolve(target, base) ?? '').split('#');
      const resource = resources.get(address);
      if (resource !== undefined) {
        node[keyword] = /^($|\/)/.test(fragment) ? `#${resource}${fragment}` : `#${fragment}`;
        continue;
      }
      delete node[keyword];
      if (DATA_KEYWORD.test(pointer)) continue;
      if (!/^(https?|urn):/.test(address)) {
        throw new InvalidInput(
          `${file}: ${keyword} "${target}" names a file, which a chart may not read: move that schema into $defs`,
        );
      }
      dropped.add(address);
    }
    if (hasForeignDraft(node)) {
      dropped.add(String(node.$schema));
      delete node.$schema;
    }
    // Pointers now start at the root, so nothing below it may start a document of its own.
    for (const keyword of ['$id', 'id']) {
      if (pointer !== '' && declaresAddress(node[keyword]) && !DATA_KEYWORD.test(pointer)) delete node[keyword];
    }
  }
  return { content: Buffer.from(stringifyJson(schema)), dropped: [...dropped] };
}

function parseSchema(file: string, content: Buffer): unknown {
  try {
    return parseJson(new TextDecoder().decode(content));
  } catch (cause) {
    const position = /position (\d+)/.exec(String(cause))?.[1];
    const line = position && `:${content.toString().slice(0, Number(position)).split('\n').length}`;
    throw new InvalidInput(`${file}${line ?? ''} is not valid JSON`, { cause });
  }
}

function* placesIn(file: string, node: unknown, pointer: string, outerBase: string, depth = 0): Generator<Place> {
  if (typeof node !== 'object' || node === null) return;
  if (depth > MAX_DEPTH) throw new InvalidInput(`${file} is nested more than ${MAX_DEPTH} deep`);
  let base = outerBase;
  if (isRecord(node)) {
    if (declaresAddress(node.$id)) base = resolve(node.$id, outerBase)?.split('#')[0] ?? outerBase;
    yield { node, pointer, base };
  }
  for (const [key, child] of Object.entries(node)) {
    if (typeof child !== 'object') continue;
    const step = encodeURIComponent(Buffer.from(key).toString().replaceAll('~', '~0').replaceAll('/', '~1'));
    yield* placesIn(file, child, `${pointer}/${step}`, base, depth + 1);
  }
}

function references(node: Record<string, unknown>): [keyword: string, target: string][] {
  return REFERENCE_KEYWORDS.flatMap((keyword): [string, string][] => {
    const target = node[keyword];
    return typeof target === 'string' ? [[keyword, target]] : [];
  });
}

function hasForeignDraft({ $schema }: Record<string, unknown>): boolean {
  return typeof $schema === 'string' && !BUILT_IN_DRAFT.test($schema);
}

function declaresAddress(id: unknown): id is string {
  return typeof id === 'string' && !id.startsWith('#');
}

function resolve(target: string, base: string): string | undefined {
  return URL.canParse(target, base) ? new URL(target, base).href : undefined;
}
