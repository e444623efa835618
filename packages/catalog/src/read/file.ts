import { posix } from 'node:path';

import type { FileReducer } from '@rukpak/core/internal';
import { isRecord } from '@rukpak/kube';

import type { CatalogBundle, Channel, Deprecation } from '../model.js';
import { reduceBundle } from './bundle.js';
import { DocumentSplitter, type Document } from './documents.js';
import { BadBlob, field, list, optionalText, text } from './fields.js';
import { INDEX_IGNORE } from './index-ignore.js';

const PROBLEMS_KEPT = 100;
const MAX_IGNORE_BYTES = 64 * 1024;
const PACKAGE_FIELD = /\bpackage(?:Name)?["']?\s*:\s*["']?([\w.-]+)/gi;

/** What one file says of one package. */
export type Fact = { package: string } & (
  | { declares: true; defaultChannel?: string }
  | { channel: Channel }
  | { bundle: CatalogBundle }
  | { provides: string[] }
  | { deprecations: Deprecation[] }
);

/** `packages` are those that the broken part names. */
export interface FileProblem {
  message: string;
  packages: string[];
}

/**
 * Whether a file counts is known only at the end, once every `.indexignore` has come. So each is reduced as it passes,
 * to lines of JSON: each a `Fact` or a `FileProblem`.
 */
export function reduceFile(path: string): FileReducer {
  if (posix.basename(path) === INDEX_IGNORE) return keepWhole();
  const lines: string[] = [];
  const provided = new Map<string, Set<string>>();
  let problems = 0;
  const complain = (line: number, problem: string, packages: string[]): void => {
    if (problems++ < PROBLEMS_KEPT) lines.push(JSON.stringify({ message: `${path}:${line}: ${problem}`, packages }));
  };
  const splitter = new DocumentSplitter(path, (document: Document) => {
    if ('problem' in document) {
      const named = Array.from(document.text.matchAll(PACKAGE_FIELD), ([, name = '']) => name);
      return complain(document.line, document.problem, [...new Set(named)]);
    }
    try {
      for (const fact of factsOf(document.value)) {
        if (!('provides' in fact)) lines.push(JSON.stringify(fact));
        else provided.set(fact.package, new Set([...(provided.get(fact.package) ?? []), ...fact.provides]));
      }
    } catch (error) {
      if (!(error instanceof BadBlob)) throw error;
      const owner = field(document.value, field(document.value, 'schema') === 'olm.package' ? 'name' : 'package');
      complain(document.line, error.message, typeof owner === 'string' ? [owner] : []);
    }
  });
  return {
    write: (chunk) => splitter.write(chunk),
    end() {
      splitter.end();
      for (const [name, apis] of provided) lines.push(JSON.stringify({ package: name, provides: [...apis] }));
      return Buffer.from(lines.join('\n'));
    },
  };
}

function keepWhole(): FileReducer {
  let kept = Buffer.alloc(0);
  return {
    write: (chunk) =>
      void (kept = Buffer.concat([kept, chunk], Math.min(kept.length + chunk.length, MAX_IGNORE_BYTES))),
    end: () => kept,
  };
}

function factsOf(blob: unknown): Fact[] {
  if (Array.isArray(blob))
    throw new BadBlob(`this is a list: write its objects one after another, or list the file in ${INDEX_IGNORE}`);
  if (!isRecord(blob)) throw new BadBlob(`this is no object with a "schema": list the file in ${INDEX_IGNORE}`);
  const keys = Object.keys(blob).map((key) => key.toLowerCase());
  const repeated = keys.find((key, index) => keys.indexOf(key) < index);
  if (repeated) throw new BadBlob(`"${repeated}" is given twice, in different case: remove one`);
  if (!field(blob, 'schema')) throw new BadBlob(`"schema" is missing: add it, or list the file in ${INDEX_IGNORE}`);

  switch (text(blob, 'schema')) {
    case 'olm.package':
      return [{ package: text(blob, 'name'), declares: true, defaultChannel: optionalText(blob, 'defaultChannel') }];
    case 'olm.channel':
      return [{ package: text(blob, 'package'), channel: channelOf(blob) }];
    case 'olm.bundle': {
      const [owner, { bundle, provides }] = [text(blob, 'package'), reduceBundle(blob)];
      return [
        { package: owner, bundle },
        { package: owner, provides },
      ];
    }
    case 'olm.deprecations':
      return [{ package: text(blob, 'package'), deprecations: list(blob, 'entries').flatMap(deprecationOf) }];
    default:
      return [];
  }
}

function channelOf(blob: unknown): Channel {
  const entries = list(blob, 'entries').map((entry) => ({
    name: text(entry, 'name'),
    replaces: optionalText(entry, 'replaces'),
    skips: field(entry, 'skips') ? list(entry, 'skips').map((skip) => text({ skips: skip }, 'skips')) : undefined,
    skipRange: optionalText(entry, 'skipRange'),
  }));
  return { name: text(blob, 'name'), entries };
}

function deprecationOf(entry: unknown): Deprecation[] {
  const reference = field(entry, 'reference');
  const of = (['package', 'channel', 'bundle'] as const).find((kind) => field(reference, 'schema') === `olm.${kind}`);
  const message = (optionalText(entry, 'message') ?? '').trim().slice(0, 1000);
  return of ? [{ of, name: optionalText(reference, 'name'), message }] : [];
}
