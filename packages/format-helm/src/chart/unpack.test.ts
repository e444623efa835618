import { DEFAULT_LIMITS, InvalidInput, packArchive } from '@rukpak/core';
import { expect, test } from 'vitest';

import { unpackChart } from './unpack.js';

type Contents = Record<string, string | Buffer>;

const filesOf = (contents: Contents) =>
  new Map(Object.entries(contents).map(([path, text]) => [path, Buffer.from(text)]));
const metadata = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
const needs = (name: string) => `dependencies: [{name: ${name}}]\n`;
const unpack = async (contents: Contents, limits = DEFAULT_LIMITS) =>
  [...(await unpackChart(filesOf(contents), limits)).keys()].sort();

test('a chart at the root is stored under chart/, and a wrapped one as it is', async () => {
  expect(await unpack({ 'Chart.yaml': metadata('shop') })).toEqual(['chart/Chart.yaml']);
  expect(await unpack({ 'shop/Chart.yaml': metadata('shop') })).toEqual(['shop/Chart.yaml']);
});

test('leftovers are dropped beside the chart and among its templates, and kept among its data', async () => {
  const strays = ['._shop', '.DS_Store', '__MACOSX/shop/a', 'shop/templates/a.yaml~', 'shop/crds/._a.yaml'];
  const kept = { 'shop/Chart.yaml': metadata('shop'), 'shop/files/.vscode/settings.json': '', 'shop/files/a.bak': '' };
  expect(await unpack({ ...kept, ...Object.fromEntries(strays.map((path) => [path, ''])) })).toEqual(Object.keys(kept));
});

test('UTF-16 becomes UTF-8 in what Helm reads, and stays in data files', async () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const read = {
    'Chart.yaml': metadata('shop'),
    'values.yaml': 'a: é',
    'charts/db/Chart.yaml': metadata('db'),
    'charts/db/templates/a.yaml': '{{ .Values.a }}',
  };
  const saved = { ...read, 'files/templates/a.txt': 'é', '.helmignore': '*.tmp\r\n', 'a.tmp': '' };
  const content = await unpackChart(
    new Map(Object.entries(saved).map(([path, text]) => [path, utf16(text)])),
    DEFAULT_LIMITS,
  );
  for (const [path, text] of Object.entries(read)) expect(content.get(`chart/${path}`)?.toString()).toBe(text);
  expect(content.get('chart/files/templates/a.txt')).toEqual(utf16('é'));
  expect(content.has('chart/a.tmp')).toBe(false);
});

test.each([
  { form: 'without an apiVersion', text: 'name: shop\nversion: 1.0.0' },
  { form: 'with a version that YAML reads as a number', text: 'name: shop\nversion: 1.0\nappVersion: 2' },
  { form: 'saved on Windows', text: '\ufeffapiVersion: v2\r\nname: shop\r\nversion: v1.2.3-rc.1+b7\r\n' },
  { form: 'with empty fields', text: metadata('shop', 'type:\ndependencies:\n') },
])('Chart.yaml may be $form', async ({ text }) => {
  expect(await unpack({ 'Chart.yaml': text })).toEqual(['chart/Chart.yaml']);
});

test.each<{ contents: Contents; says: string }>([
  { contents: { 'kustomization.yaml': '' }, says: 'fields to core-rukpak-io-kustomize' },
  { contents: {}, says: 'The root holds nothing' },
  { contents: { 'manifests/a.yaml': '', 'README.md': '' }, says: 'The root holds README.md, manifests/' },
  { contents: { 'charts/shop/Chart.yaml': '', 'README.md': '' }, says: 'Found charts/shop/Chart.yaml' },
  { contents: { 'Chart.yml': '' }, says: 'under exactly that name. Found Chart.yml' },
  { contents: { 'Chart.yaml': metadata('a'), '.helmignore': '*.yaml' }, says: '.helmignore excludes it' },
  { contents: { 'Chart.yaml': 'name: a\n version: 1' }, says: 'Chart.yaml:2:' },
  { contents: { 'Chart.yaml': '- a' }, says: 'Chart.yaml must be a YAML mapping' },
  { contents: { 'Chart.yaml': '' }, says: 'Chart.yaml: name is required; version is required' },
  { contents: { 'Chart.yaml': 'name: ../a\nversion: 1.0.0' }, says: 'name must be a name' },
  { contents: { 'Chart.yaml': 'name: a\nversion: latest' }, says: 'version must be a version such as 1.2.3' },
  { contents: { 'Chart.yaml': metadata('common', 'type: library') }, says: 'common is a library chart' },
  { contents: { 'Chart.yaml': metadata('shop', needs('db')) }, says: 'chart shop depends on db, missing from charts/' },
  { contents: { 'Chart.yaml': metadata('shop'), 'requirements.yaml': needs('db') }, says: 'depends on db' },
  {
    contents: { 'Chart.yaml': metadata('shop', needs('db')), 'charts/db/Chart.yaml': metadata('db', needs('common')) },
    says: 'chart db depends on common, missing from charts/db/charts/',
  },
  { contents: { 'Chart.yaml': metadata('a'), 'charts/db/values.yaml': '' }, says: 'is missing from charts/db/' },
  { contents: { 'Chart.yaml': metadata('a'), 'charts/README.md': '' }, says: 'charts/README.md is neither' },
  { contents: { 'Chart.yaml': metadata('a'), 'charts/db.tgz': 'text' }, says: 'charts/db.tgz: gzip: invalid header' },
  { contents: { 'Chart.yaml': metadata('a'), 'a\\values.schema.json': '' }, says: 'has a backslash' },
  { contents: { 'Chart.yaml': metadata('a'), 'values.schema.json': '{\n"a" 1}' }, says: 'values.schema.json:2 is not' },
])('refused: $says', async ({ contents, says }) => {
  const unpacking = unpack(contents);
  await expect(unpacking).rejects.toThrow(says);
  await expect(unpacking).rejects.toBeInstanceOf(InvalidInput);
});

test('subchart archives are expanded and checked at every depth', async () => {
  const common = await packArchive(filesOf({ 'common/Chart.yaml': metadata('common', 'type: library') }));
  const db = { 'db/Chart.yaml': metadata('db', needs('common')) };
  const shop = async (subchart: Contents) => ({
    'Chart.yaml': metadata('shop', needs('db')),
    'charts/db-1.0.0.tgz': await packArchive(filesOf(subchart)),
    'charts/_unused.tgz': '',
  });
  expect(await unpack(await shop({ ...db, 'db/charts/common.tgz': common }))).toEqual([
    'chart/Chart.yaml',
    'chart/charts/db-1.0.0/Chart.yaml',
    'chart/charts/db-1.0.0/charts/common/Chart.yaml',
  ]);
  await expect(unpack(await shop(db))).rejects.toThrow('chart db depends on common');
});

test('subchart archives count together against the size limit', async () => {
  const archive = await packArchive(filesOf({ 'db/Chart.yaml': metadata('db'), 'db/data': Buffer.alloc(60_000) }));
  const contents = { 'Chart.yaml': metadata('shop'), 'charts/a.tgz': archive, 'charts/b.tgz': archive };
  await expect(unpack(contents, { ...DEFAULT_LIMITS, contentBytes: 100_000 })).rejects.toThrow('--max-content-size');
});

test('subcharts cannot nest without end', async () => {
  const paths = Array.from({ length: 20 }, (_, depth) => `${'charts/a/'.repeat(depth)}Chart.yaml`);
  await expect(unpack(Object.fromEntries(paths.map((path) => [path, metadata('a')])))).rejects.toThrow('nested more');
});

test('.helmignore reaches the subcharts of a directory, but not those of a package', async () => {
  const chart = (top: string) => ({
    'shop/Chart.yaml': top,
    'shop/.helmignore': '# Not for the cluster\r\n*.md\r\nci/\r\n',
    'shop/README.md': '',
    'shop/ci/values.yaml': '',
    'shop/templates/.hidden': '',
    'shop/charts/db/Chart.yaml': metadata('db'),
    'shop/charts/db/help.md': '',
  });
  const values = 'shop/charts/_values/ci/values.yaml';
  const kept = ['shop/.helmignore', 'shop/Chart.yaml', values, 'shop/charts/db/Chart.yaml'];
  expect(await unpack(chart(metadata('shop', 'description: by hand')))).toEqual(kept);
  expect(await unpack(chart(metadata('shop')))).toEqual([...kept, 'shop/charts/db/help.md']);
});
