import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { afterEach, beforeEach, expect, test } from 'vitest';

import { asText } from '../fixtures/tar-builder.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { whyMissing } from '../missing.js';
import { readDirectory } from './directory.js';

let root: string;

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), 'rukpak-directory-'));
  await mkdir(join(root, 'manifests'));
  await writeFile(join(root, 'manifests/a.yaml'), 'a');
});
afterEach(() => rm(root, { recursive: true }));

test('a link that loops and .git are left out', async () => {
  await mkdir(join(root, '.git'));
  await writeFile(join(root, '.git/config'), '');
  await symlink('..', join(root, 'manifests/loop'));
  const dropped: string[] = [];
  const files = await readDirectory(root, DEFAULT_LIMITS, (path) => dropped.push(path));
  expect(asText(files)).toEqual({ 'manifests/a.yaml': 'a' });
  expect(dropped).toEqual(['manifests/loop']);
});

test('a link out of the root is recorded as missing', async () => {
  await symlink('../../other', join(root, 'manifests/b.yaml'));
  expect(whyMissing(await readDirectory(root, DEFAULT_LIMITS), 'manifests/b.yaml')).toContain(
    'link "manifests/b.yaml" points to "../../other"',
  );
});

test('a wrong path and a passed limit are named', async () => {
  await expect(readDirectory(join(root, 'x'), DEFAULT_LIMITS)).rejects.toThrow(`${root}/x: no such file or directory`);
  await expect(readDirectory(join(root, 'manifests/a.yaml'), DEFAULT_LIMITS)).rejects.toThrow('not a directory');
  await expect(readDirectory(root, { ...DEFAULT_LIMITS, contentBytes: 0 })).rejects.toThrow('--max-content-size');
});
