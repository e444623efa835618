import fc from 'fast-check';
import { expect, test } from 'vitest';

import { parseJson, stringifyJson } from '../json.js';
import { parseYaml } from './documents.js';
import { ManifestError } from './manifest-error.js';
import { toYaml } from './to-yaml.js';
import { vectors } from './yaml-vectors.json';

const read = (text: string | Buffer) => parseYaml('app.yaml', text);

test.each(vectors.filter(({ error }) => !error))('value: $yaml reads as $json', ({ yaml, json = '' }) => {
  expect(read(`value: ${yaml}\n`)).toEqual([{ value: parseJson(json) }]);
});

test.each(vectors.filter(({ error }) => error))('value: $yaml is refused', ({ yaml }) => {
  expect(() => read(`value: ${yaml}\n`)).toThrow(/^app\.yaml:1: /);
});

test.each([
  { yaml: '{b: 2, <<: {a: 1, b: 1}}', want: { a: 1, b: 1 } },
  { yaml: '{<<: [{a: 1}, {a: 2, b: 2}], <<: {c: 3}}', want: { a: 1, b: 2, c: 3 } },
  { yaml: '{"<<": {a: 1}, b: <<}', want: { '<<': { a: 1 }, b: '<<' } },
  { yaml: '[!custom 12, !custom {a: 1}, !!int "12", !!str ]', want: ['12', { a: 1 }, 12, ''] },
  { yaml: '[1e400, 0x, 1_0.5, -0x1f, 0b-11, _1]', want: ['1e400', '0x', 10.5, -31, -3, '_1'] },
  { yaml: '[\n1,\n2]', want: [1, 2] },
])('$yaml reads as kubectl reads it', ({ yaml, want }) => {
  expect(read(`value: ${yaml}`)).toEqual([{ value: want }]);
});

test('empty and comment-only documents are skipped', () => {
  expect(read('---\n# note\n--- # more\na: 1\n...\n---\nnull\n---\n\n---\nb: 2\n---')).toEqual([{ a: 1 }, { b: 2 }]);
});

test('JSON objects may follow each other, and YAML may follow them', () => {
  const text = '{"a": "}\\"\\/"}{"b":\t9007199254740993}\n# note\n---\n{c: yes}';
  expect(read(text)).toEqual([{ a: '}"/' }, { b: 9007199254740993n }, { c: true }]);
});

test('aliases are copies', () => {
  const [[first, second]] = read('[&x {a: 1}, *x]') as [[object, object]];
  expect(second).toEqual(first);
  expect(second).not.toBe(first);
});

test.each(['__proto__: {a: 1}', '{"__proto__": {"a": 1}}', '<<: {__proto__: {a: 1}}'])('%s stays data', (text) => {
  const [value] = read(text);
  expect(JSON.stringify(value)).toBe('{"__proto__":{"a":1}}');
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
});

const laughs = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`).join('\n');

test.each([
  { fault: 'bad indentation', text: 'a: 1\n---\nb:\n  c: 1\n d: hunter2\n', line: 5, says: 'indentation' },
  { fault: 'a tab', text: 'a:\n\tb: hunter2\n', line: 2, says: 'indent with spaces' },
  { fault: 'an open quote', text: 'a: 1\nb: "hunter2\n', line: 2, says: 'double quoted' },
  { fault: 'an unknown alias', text: 'a: 1\nb: *hunter2\n', line: 2, says: 'quote a value' },
  { fault: 'a broken tag', text: 'a: !hunter2^ x\n', line: 1, says: 'tag name' },
  { fault: 'an unknown tag handle', text: 'a: !hunter2!x y\n', line: 1, says: 'tag handle' },
  { fault: 'a value against its tag', text: 'a: !!int hunter2\n', line: 1, says: 'does not fit' },
  { fault: 'a template', text: 'a: 1\nb: {{ hunter2 }}\nc: 1\n', line: 2, says: 'templates are not evaluated' },
  { fault: 'a null key', text: 'a: 1\n~: hunter2\n', line: 2, says: 'a key is null' },
  { fault: 'infinity', text: 'a: 1\nb: .inf\n', line: 2, says: 'infinity' },
  { fault: 'text after a separator', text: 'a: 1\n--- hunter2\n', line: 2, says: 'only a comment' },
  { fault: 'a document after an end marker', text: 'a: 1\n...\nb: hunter2\n', line: 2, says: 'start the next' },
  { fault: 'a directive', text: '%YAML 1.1\n---\na: 1\n', line: 1, says: 'directives' },
  { fault: 'broken JSON', text: '{"a": 1}\n{"b": 1,\n"c": "hunter2" "d"}', line: 3, says: 'comma' },
  { fault: 'a control character', text: 'a: 1\nb: "hunter2\x1b"', line: 2, says: 'control characters' },
  { fault: 'Latin-1', text: Buffer.from('a: 1\nb: hunter2é', 'latin1'), line: 2, says: 'save the file as UTF-8' },
  { fault: 'a Markdown fence', text: '```yaml\na: hunter2\n```\n', line: 1, says: 'Markdown fence' },
  { fault: 'a comment in JSON', text: '// note\n{"a":"hunter2"}', line: 1, says: 'such comments' },
  { fault: 'a no-break space', text: 'a: 1\nb:\xa0hunter2\nc: 1', line: 2, says: 'no-break space' },
  { fault: 'deep YAML', text: '['.repeat(100_000), line: 1, says: 'deeper than 200' },
  { fault: 'deep JSON', text: `${'{"a":'.repeat(500)}1${'}'.repeat(500)}`, line: 1, says: 'deeper than 200' },
  { fault: 'an alias in itself', text: 'a: &x [*x]', line: 1, says: 'contains itself' },
  { fault: 'an alias bomb', text: `k0: &k0 hunter2\n${laughs}`, line: 1, says: 'aliases expand' },
  { fault: 'a merge of text', text: '<<: hunter2', line: 1, says: 'merge key' },
])('$fault is reported with its line and without the source', ({ text, line, says }) => {
  expect(() => read(text)).toThrow(new RegExp(`^app\\.yaml:${line}: (?!.*hunter2).*${says}`, 's'));
});

test('Latin-1 in a comment does no harm', () => {
  expect(read(Buffer.from('# café\na: 1', 'latin1'))).toEqual([{ a: 1 }]);
});

const tricky = fc.constantFrom(
  ...vectors.map(({ yaml }) => yaml),
  '<<',
  '__proto__',
  '---',
  'a\n---\nb',
  ' a\n',
  '...',
);
const text = fc.oneof(tricky, fc.string(), fc.string({ unit: 'binary' }));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.boolean(), fc.constant(null), fc.integer()),
    fc.integer().map((n) => n / 64),
    fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n }),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

test('what is written as YAML or JSON reads back the same', () => {
  fc.assert(
    fc.property(value, (inner) => {
      const documents = [{ inner }, { inner }];
      expect(read(documents.map(toYaml).join('---\n'))).toEqual(documents);
      expect(read(documents.map((document) => stringifyJson(document)).join('\n'))).toEqual(documents);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('any text is either read or refused with a line of the file', () => {
  const piece = fc.constantFrom(...'\n\n  :-{}[],"\'&*!|>#?%a1~\t', ': ', '- ', '---', '...', '<<', '&a ', '*a');
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 20 }), (source) => {
      try {
        read(source);
      } catch (error) {
        expect(error).toBeInstanceOf(ManifestError);
        expect((error as ManifestError).line).toBeLessThanOrEqual(source.split('\n').length);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
