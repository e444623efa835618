import { missingUnder, withMissing } from '@rukpak/core';
import { expect, test } from 'vitest';

import { readConfig } from './config.js';
import { context, filesOf, page } from './fixtures.js';
import { kustomizeFormat } from './format.js';

// What needs the kustomize program is tested in tools/kustomize.

async function render(contents, path = '', missing = []) {
  const content = await kustomizeFormat.unpack(withMissing(filesOf(contents), missing), context);
  const settings = { name: 'shop', bundleClass: '', systemNamespace: 'system', adopt: false };
  return kustomizeFormat.render({ ...settings, content, config: { path } }, context);
}
const namesOf = ({ objects }) => objects.map(({ metadata }) => metadata.name);

test.each([
  [undefined, ''],
  [null, ''],
  ['.', ''],
  ['./', ''],
  ['/', ''],
  ['./a/b/', 'a/b'],
  ['/a', 'a'],
  ['a//b/../c', 'a/c'],
])('config.path %j is %j', (path, clean) => {
  expect(readConfig({ path })).toEqual({ path: clean });
});

test.each([
  { config: { path: '../base' }, says: 'leaves the bundle: remove git.directory' },
  { config: { path: ['a'] }, says: 'must be one directory' },
  {
    config: { directory: 'a' },
    says: 'spec.config.directory is not a setting of kustomize+v1: the only one is spec.config.path',
  },
  { config: { targetNamespace: 'a' }, says: 'use spec.installNamespace' },
])('$config is refused', ({ config, says }) => {
  expect(() => readConfig(config)).toThrow(says);
});

test('only what some build could read is stored', async () => {
  const files = filesOf({
    'app/kustomization.yaml': { configMapGenerator: [{ files: ['../docs/motd.md'] }], patches: [{ path: 'ops.json' }] },
    'app/ops.json': '[]',
    'broken/kustomization.yaml': { resources: ['https://example.com/a.yaml'] },
    '.deploy/page.yml': page('hidden'),
    'docs/motd.md': 'Hello',
    'docs/guide.md': 'Long',
    'package-lock.json': '{"packages": {"kind-of": {"kind": 1, "metadata": 2}}}',
  });
  const content = await kustomizeFormat.unpack(withMissing(files, [{ path: 'link', why: 'it dangles' }]), context);
  expect([...files.keys()].filter((path) => content.get(path) !== files.get(path))).toEqual([
    'docs/guide.md',
    'package-lock.json',
  ]);
  expect(missingUnder(content)).toHaveLength(1);
  expect(await kustomizeFormat.unpack(content, context)).toEqual(content);
});

test('a large file is fetched only if something names it', () => {
  const needs = kustomizeFormat.needs(
    filesOf({ Kustomization: { configMapGenerator: [{ files: ['web/logo.png'] }] } }),
  );
  expect(['web/logo.png', 'docs/tour.mp4', 'a.yaml', 'a.env'].filter((path) => !needs(path, false))).toEqual([
    'docs/tour.mp4',
  ]);
});

test('a bare directory is read with its subfolders, and says what it passes over', async () => {
  const rendering = await render(
    {
      '.sourceignore': 'drafts/\n',
      'other/page.yaml': page('other'),
      'app/a.yaml': `${page('a')}---\n${page('b')}`,
      'app/deep/er/c.YML': page('c'),
      'app/d.json': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'd' } }),
      'app/same.yaml': page('a'),
      'app/values.yaml': 'kind: Deployment\nextra:\n  - apiVersion: v1\n    metadata: {}\n',
      'app/opted-out.yaml': `# +argocd:skip-file-rendering\n${page('opted-out')}`,
      'app/chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
      'app/chart/templates/page.yaml': `{{ if .Values.on }}\n${page('chart')}`,
      'app/drafts/page.yaml': page('draft'),
      'app/.github/page.yaml': page('hidden'),
      'app/a.yaml.bak': page('stray'),
      'app/README.md': page('readme'),
    },
    'app',
  );
  expect(namesOf(rendering)).toEqual(['a', 'b', 'd', 'c']);
  expect(rendering.origins.get(rendering.objects[1])).toBe('app/a.yaml:6');
  expect(rendering.warnings).toEqual([
    expect.stringMatching(/: app\/opted-out.yaml, app\/values.yaml$/),
    expect.stringMatching(/Helm chart.*: app\/chart$/),
  ]);
});

test.each([
  { files: { 'README.md': 'Hello' }, path: '', says: 'holds no kustomization, and no .yaml' },
  { files: { 'a.yaml': page('a').replace('kind', 'Kind') }, path: '', says: 'a.yaml:1: the object has no "kind"' },
  { files: { 'a.yaml': ` ${page('a')}` }, path: '', says: 'a.yaml:' },
  { files: { 'a.json': '{"kind": "Pod" "metadata": {}}' }, path: '', says: 'a.json:1: ' },
  { files: { 'a.yaml': page('a'), 'b/a.yaml': `${page('a')}data: {}` }, path: '', says: 'is defined twice' },
  {
    files: { 'env/production/a.yaml': page('a') },
    path: 'env/prod',
    says: /"env\/prod" is not a directory.*env\/production/,
  },
  { files: { 'app/a.yaml': page('a') }, path: 'app/a.yaml', says: 'is a file: name its directory, "app"' },
  { files: { 'Chart.yaml': 'name: a', 'templates/a.yaml': page('a') }, path: '', says: 'core-rukpak-io-helm' },
  { files: { 'web/Chart.yaml': 'name: a', 'web/a.yaml': page('a') }, path: 'web', says: 'in git.directory instead' },
])('refused: $says', async ({ files, path, says }) => {
  await expect(render(files, path)).rejects.toThrow(says);
});

test.each([
  { lost: 'app/b.yaml', matters: true },
  { lost: 'app/vendor', matters: true },
  { lost: 'app/logo.png', matters: false },
  { lost: 'app/LICENSE', matters: false },
  { lost: 'app/.cache', matters: false },
  { lost: 'other/b.yaml', matters: false },
])('a bare directory whose source could not give $lost fails: $matters', async ({ lost, matters }) => {
  const outcome = await render({ 'app/a.yaml': page('a') }, 'app', [{ path: lost, why: 'it dangles' }]).then(
    namesOf,
    String,
  );
  expect(outcome).toEqual(matters ? 'Error: it dangles' : ['a']);
});
