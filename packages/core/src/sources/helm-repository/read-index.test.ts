import { gzipSync } from 'node:zlib';

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';

import { DEFAULT_LIMITS } from '../../limits.js';
import { chartUrl } from './indexed-repository.js';
import { readIndex } from './read-index.js';

async function read(content, { size = 1 << 16, limits } = {}) {
  const bytes = Buffer.from(content);
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  const entries = await readIndex(pieces(), new Set(['web']), { ...DEFAULT_LIMITS, ...limits });
  return entries.has('web') ? [...entries.versionsOf('web')].map(({ version, url }) => `${version} ${url}`) : undefined;
}

const CLEAN = `apiVersion: v1
entries:
  other:
  - urls:
    - other.tgz
    version: 9.0.0
  web:
  - annotations:
      notes: |
        version: 7.0.0
        - web:
    dependencies:
    - name: db
      version: 8.0.0
    description: Grüße
    urls:
    - web-1.10.tgz
    - mirror.tgz
    version: 1.10
  - null
  - name: web
  - version: "1.0.0"
    urls: [web-1.0.0.tgz]
generated: "2026-01-01T00:00:00Z"
`;

test.each(
  Object.entries({
    clean: CLEAN,
    'with CRLF': CLEAN.replaceAll('\n', '\r\n'),
    'with CR': CLEAN.replaceAll('\n', '\r'),
    'with a byte order mark': `\ufeff${CLEAN}`,
    'in Latin-1': Buffer.from(CLEAN, 'latin1'),
    'with markers and comments': `# made by hand\n---\n${CLEAN.replace('  web:', '# next\n\n  "web": # ours')}...`,
    'with spaces at line ends': CLEAN.replaceAll('\n', '  \n'),
    'with dashes on lines of their own': CLEAN.replace(/^ {2}- /gm, '  -\n    '),
    'indented as a whole': CLEAN.replace(/^/gm, '  '),
    compressed: gzipSync(CLEAN),
  }),
)('an index %s gives the same versions', async (_how, content) => {
  for (const size of [7, 1 << 16])
    expect(await read(content, { size })).toEqual(['1.10 web-1.10.tgz', '1.0.0 web-1.0.0.tgz']);
});

test.each([
  ['', 'no index of a Helm repository'],
  [CLEAN.replaceAll('  ', '\t'), 'a tab is used for indentation'],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'that the file is UTF-8'],
  ['<html>\n<body>Sign in: here</body>', 'no index of a Helm repository'],
  ['{"apiVersion":"v1","entries":{"web":[{"version":"1', 'not valid JSON, or is cut off'],
  ['apiVersion: v1\nentries:\n  web:\n  - version: "1', 'not valid YAML'],
  [`apiVersion: v1\nentries: ${'x'.repeat(5 << 20)}`, 'exceeds the limit of 4 MiB'],
  [`{"apiVersion":"${'x'.repeat(5 << 20)}`, 'exceeds the limit of 4 MiB'],
])('bad index %# is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('the limit counts what a compressed index expands to', async () => {
  const bomb = gzipSync(`apiVersion: v1\n${'# padding\n'.repeat(200_000)}`);
  await expect(read(bomb, { limits: { downloadBytes: 1 << 20 } })).rejects.toThrow('--max-download-size');
});

test('however an index is written and cut into pieces, it gives what it holds', async () => {
  const text = fc
    .array(fc.constantFrom('version: 6', '- a', ' ', '\n', '#', '"', 'é', 'web:', '---', '}'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  const entry = fc.record({
    description: text,
    keywords: fc.array(text),
    urls: fc.constant(['a b.tgz']),
    version: fc.nat().map((n) => `${n}.10`),
  });
  const charts = fc.dictionary(
    fc.constantFrom('a', 'web', 'web-2', 'z'),
    fc.array(entry, { minLength: 1, maxLength: 3 }),
  );
  const style = fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(20, 0),
    defaultKeyType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE'),
    aliasDuplicateObjects: fc.constant(false),
  });
  await fc.assert(
    fc.asyncProperty(charts, fc.option(style), fc.integer({ min: 5, max: 200 }), async (entries, options, size) => {
      const index = { apiVersion: 'v1', entries };
      const written = options ? stringify(index, options) : JSON.stringify(index);
      expect(await read(written, { size })).toEqual(entries.web?.map(({ version }) => `${version} a b.tgz`));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  'entries: {web: [{version: 1.0.0, urls: [a.tgz]}]}',
  'entries:\n  web: [\n    {version: 1.0.0, urls: [a.tgz]}\n  ]',
  'entries:\n  web:\n    - {version: 1.0.0,\n       urls: [a.tgz]}',
])('the flow style of %j is read', async (entries) => {
  expect(await read(`${entries}\napiVersion: v1`)).toEqual(['1.0.0 a.tgz']);
});

test.each([
  ['https://h/r/index.yaml?t=1', 'a/c.tgz', 'https://h/r/a/c.tgz?t=1'],
  ['https://h/r/index.yaml', '/c+1.tgz', 'https://h/c+1.tgz'],
  ['https://h/r/index.yaml?t=1', 'https://h/c.tgz?s=2', 'https://h/c.tgz?s=2'],
  ['https://h/r/index.yaml?t=1', '//other/c.tgz', 'https://other/c.tgz'],
  ['https://h/r/index.yaml', 'file:///c.tgz', undefined],
  ['https://h/r/index.yaml', undefined, undefined],
])('in %s, %s is at %s', (index, given, expected) => {
  expect(chartUrl(new URL(index), given)?.href).toBe(expected);
});
