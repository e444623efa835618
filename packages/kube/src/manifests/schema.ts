import { randomUUID } from 'node:crypto';

import { dump, FAILSAFE_SCHEMA, Type } from 'js-yaml';

import { resolveScalar } from './scalars.js';

/**
 * What an unquoted `<<` is read as, followed by a serial number. js-yaml's own merge keeps the keys that came before
 * it, where kubectl's overwrites them, so merging is left to `expandAliases`.
 */
export const MERGE_KEY = `merge-${randomUUID()}-`;
let merges = 0;

const SCALAR_TYPES = new Set(['number', 'bigint', 'boolean']);
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

const unquoted = new Type('!unquoted', {
  kind: 'scalar',
  resolve: (text: string) => text === '<<' || resolveScalar(text) !== text,
  construct: (text: string) => (text === '<<' ? `${MERGE_KEY}${merges++}` : resolveScalar(text)),
  predicate: (value: unknown) => value === null || SCALAR_TYPES.has(typeof value),
  represent: (value: unknown) => String(value),
});

const tagged = (name: string, ...types: string[]): Type =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => types.includes(typeof resolveScalar(text ?? '')),
    construct: (text: string | null) => resolveScalar(text ?? ''),
  });

const binary = new Type('tag:yaml.org,2002:binary', {
  kind: 'scalar',
  resolve: (text: string | null) => BASE64.test((text ?? '').replaceAll('\n', '')),
  construct: (text: string | null) => Buffer.from(text ?? '', 'base64').toString(),
});

const ignoredTags = (['scalar', 'sequence', 'mapping'] as const).map(
  (kind) => new Type('', { kind, multi: true, construct: (value: unknown) => value ?? '' }),
);

export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [unquoted],
  explicit: [
    tagged('int', 'number', 'bigint'),
    tagged('float', 'number', 'bigint'),
    tagged('bool', 'boolean'),
    tagged('null', 'object'),
    binary,
    ...ignoredTags,
  ],
});

/** One YAML document that kubectl reads back as `value`. Undefined fields are left out, as in JSON. */
export function toYaml(value: unknown): string {
  return dump(value, { schema: KUBECTL_SCHEMA, noRefs: true, lineWidth: -1, skipInvalid: true, quotingType: '"' });
}
