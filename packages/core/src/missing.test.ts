import { gunzipSync } from 'node:zlib';

import { expect, test } from 'vitest';

import { packArchive, readArchive } from './archive/archive.js';
import { filesUnder } from './files-under.js';
import { digestFiles } from './files.js';
import { DEFAULT_LIMITS } from './limits.js';
import { missingUnder, whyMissing, withMissing } from './missing.js';

const plain = new Map([['app/a.yaml', Buffer.from('a')]]);
const missing = [
  { path: 'app/b.yaml', why: 'it dangles' },
  { path: `vendor/${'é'.repeat(90)}`, why: 'line\none' },
  { path: 'web', why: 'not fetched' },
];
const files = withMissing(plain, missing);

test.each([
  ['app/b.yaml', 'it dangles'],
  ['web/base/kustomization.yaml', 'not fetched'],
  ['app', undefined],
  ['app/a.yaml', undefined],
  ['website', undefined],
  ['', undefined],
])('why %j is missing: %s', (path, why) => {
  expect(whyMissing(files, path)).toBe(why);
});

test.each([
  ['app', ['app/b.yaml']],
  ['web', ['web']],
  ['web/base', ['web']],
  ['ap', []],
])('what %j lacks: %j', (directory, paths) => {
  expect(missingUnder(files, directory).map(({ path }) => path)).toEqual(paths);
});

test('the record is no file, changes no digest, and follows into a directory', () => {
  expect(files).toEqual(plain);
  expect(digestFiles(files)).toBe(digestFiles(plain));
  expect(missingUnder(plain)).toEqual([]);
  expect(missingUnder(filesUnder(files, 'app'))).toEqual([{ path: 'b.yaml', why: 'it dangles' }]);
});

test('the record comes back from an archive', async () => {
  const tgz = await packArchive(files);
  const read = await readArchive(tgz, DEFAULT_LIMITS);
  expect(read).toEqual(plain);
  expect(missingUnder(read)).toEqual(missing);
  expect(gunzipSync(tgz).includes('comment=')).toBe(true);
});
