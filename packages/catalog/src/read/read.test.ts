import { toYaml } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { channelOf, packageOf } from '../choose.js';
import { catalogOf, jsonStream, packageBlobs } from '../fixtures.js';

const tricky = { type: 'other', value: { text: 'a "}" \\ {\n---\n€ \\' } };
const blobsOf = (name) =>
  packageBlobs(name, [
    { version: '1.0.0', properties: [tricky] },
    { version: '2.0.0', replaces: `${name}.v1.0.0` },
  ]);
const yamlStream = (blobs) => blobs.map((blob) => `---\n${toYaml(blob)}`).join('');
const [json, yaml] = [jsonStream(blobsOf('a')), yamlStream(blobsOf('a'))];
const clean = catalogOf({ 'a/catalog.json': json });

const FORMS = {
  'pretty JSON': json,
  'JSON with nothing between': blobsOf('a')
    .map((blob) => JSON.stringify(blob))
    .join(''),
  'JSON between separators': blobsOf('a')
    .map((blob) => JSON.stringify(blob))
    .join('\n---\n'),
  YAML: yaml,
  'YAML with comments and empty documents': `# note\n${yaml.replaceAll(/^---$/gm, '---\n--- # next')}---`,
  'YAML from Windows': `\ufeff${yaml.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\ufeff${json}`, 'utf16le'),
  'keys in another case': json.replaceAll('"schema"', '"Schema"').replaceAll('"defaultChannel"', '"defaultchannel"'),
};

test.each(Object.entries(FORMS))('%s is read the same, wherever its chunks end', (_form, content) => {
  expect(clean.packages.get('a')?.bundles.size).toBe(2);
  const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
    expect(catalogOf({ 'any/name.txt': content }, size)).toEqual(clean);
  });
  fc.assert(property, { seed: 16, numRuns: 15, examples: [[1], [2], [3]] });
});

test.each([
  [{ '.indexignore': '**/*\n!*.json\n' }, ['a/catalog.json', 'a/deep/b.json']],
  [{ '.indexignore': '# note\r\n*.md\r\ndeep/' }, ['a/catalog.json']],
  [{ '.indexignore': '*.md\n*.json', 'a/.indexignore': '!/catalog.json' }, ['a/catalog.json']],
])('under %j, %j are read', (ignores, read) => {
  const catalog = catalogOf({
    'a/catalog.json': json,
    'a/deep/b.json': jsonStream(blobsOf('b')),
    'a/README.md': 'Words',
    ...ignores,
  });
  expect([catalog.packages.size, catalog.problems]).toEqual([read.length, []]);
});

test.each([
  ['a/more.json', '\n{"schema": "olm.bundle", "package": "a",', /a\/more.json:\d+: /],
  ['a/README.md', 'Some words', 'a/README.md:1: this is no object with a "schema": list the file in .indexignore'],
  ['x.yaml', '---\n---\nschema: olm.channel\npackage: a\nname: 3.20\n', 'x.yaml:2: "name" must be a string'],
  ['a/list.json', JSON.stringify(blobsOf('a')), 'a/list.json:1: this is a list: write its objects one after another'],
  ['x.yaml', 'schema: olm.channel\npackage: a\nname: [\n', /x.yaml:\d: /],
  ['x.json', '{"schema": "x", "Schema": "y", "package": "a"}', '"schema" is given twice'],
  [
    'x.json',
    jsonStream(packageBlobs('a', [{ version: 'v3.0.0' }]).slice(2, 3)),
    'the version "v3.0.0" must be written like 1.2.3',
  ],
  ['x.json', jsonStream(blobsOf('a').slice(2, 3)), 'x.json: the bundle a.v1.0.0 is defined twice'],
  ['a/huge.yaml', `data: ${'x'.repeat(17 * 2 ** 20)}`, 'a/huge.yaml:1: a document exceeds the limit of 16 MiB'],
])('a broken %s blocks its package and no other (%#)', (path, content, message) => {
  const catalog = catalogOf({ 'a/catalog.json': json, 'b/catalog.json': jsonStream(blobsOf('b')), [path]: content });
  expect(() => packageOf(catalog, 'a')).toThrow(message);
  expect(packageOf(catalog, 'b').bundles.size).toBe(2);
});

test('an unknown package or channel gets the nearest names', () => {
  const names = ['etcd', 'redis-operator', 'kafka', 'radius', 'postgres', 'vault'];
  const catalog = catalogOf({ 'all.json': jsonStream(names.flatMap(blobsOf)), 'notes.txt': '[' });
  expect(() => packageOf(catalog, 'Redis')).toThrow(/nearest are redis-operator, radius[^]*cannot be read:\nnotes.txt/);
  expect(() => channelOf(packageOf(catalog, 'etcd'), 'Stable')).toThrow('no channel "Stable": it has stable');
});

test('an embedded ClusterServiceVersion says as much as its metadata', () => {
  const spec = {
    minKubeVersion: '1.30.0',
    installModes: [{ type: 'OwnNamespace', supported: true }, { type: 'AllNamespaces' }],
  };
  const data = Buffer.from(JSON.stringify({ kind: 'ClusterServiceVersion', spec })).toString('base64');
  const [older, newer] = [
    { type: 'olm.bundle.object', value: { data } },
    { type: 'olm.csv.metadata', value: spec },
  ].map((property) =>
    catalogOf({ a: jsonStream(packageBlobs('a', [{ version: '1.0.0', properties: [property] }])) })
      .packages.get('a')
      ?.bundles.get('a.v1.0.0'),
  );
  expect(older).toEqual(newer);
  expect(newer).toMatchObject({ installModes: ['OwnNamespace'], minKubeVersion: '1.30.0' });
});

test('a template that was not rendered is told from a wrong name', () => {
  const catalog = catalogOf({ 'a.json': jsonStream([{ schema: 'olm.template.basic', entries: blobsOf('a') }]) });
  expect(() => packageOf(catalog, 'a')).toThrow('opm alpha render-template');
});
