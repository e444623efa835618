import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { readLocalBundle } from './local-bundle.js';

const CHART = 'apiVersion: v2\nname: web\nversion: 1.0.0\n';

async function directoryOf(files: Record<string, string>): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), 'rukpak-local-bundle-'));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  return root;
}

test('a kustomization gets a linked base, although the layout is that of a plain bundle', async () => {
  const root = await directoryOf({ 'manifests/a.yaml': '', 'shared/b.yaml': '' });
  await symlink('shared', join(root, 'base'));
  expect((await readLocalBundle(root)).has('base/b.yaml')).toBe(false);
  expect((await readLocalBundle(root, 'kustomize')).has('base/b.yaml')).toBe(true);
});

test.each(['kustomize', 'plain'] as const)("a chart's dependencies are not looked for under %s", async (format) => {
  const dependencies = 'dependencies: [{ name: db, version: 1.0.0, repository: "@mine" }]';
  const root = await directoryOf({ 'Chart.yaml': CHART + dependencies, 'manifests/a.yaml': '' });
  await expect(readLocalBundle(root)).rejects.toThrow('helm repo add');
  expect((await readLocalBundle(root, format)).has('manifests/a.yaml')).toBe(true);
});
