import { Readable } from 'node:stream';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { scanTar } from '../../archive/tar.js';
import { asText, tarOf, type TestEntry } from '../../fixtures/tar-builder.js';
import { DEFAULT_LIMITS } from '../../limits.js';
import { missingUnder } from '../../missing.js';
import { RootFilesystem } from './root-filesystem.js';

/** A file given by its name alone holds the number of its layer. */
async function stacked(...layers: (string | TestEntry)[][]) {
  const root = new RootFilesystem(DEFAULT_LIMITS, (path) => !path.startsWith('usr/'));
  for (const [index, layer] of layers.entries()) {
    const entries = layer.map((entry) => (typeof entry === 'string' ? { name: entry, content: String(index) } : entry));
    await scanTar(Readable.from([await tarOf(...entries)]), root.nextLayer());
  }
  return root.withLinksFollowed();
}

const stack = async (...layers: Parameters<typeof stacked>) => asText(await stacked(...layers));
const link = (name: string, linkname: string): TestEntry => ({ name, type: 'symlink', linkname });

test.each<[string, (string | TestEntry)[][], Record<string, string>]>([
  ['an upper file replaces a lower', [['m/a'], ['./m/a']], { 'm/a': '1' }],
  ['a whiteout hides a file', [['m/a', 'm/ab'], ['m/.wh.a']], { 'm/ab': '0' }],
  ['a whiteout hides a directory', [['m/d/a', 'mm/a'], ['.wh.m']], { 'mm/a': '0' }],
  ['a whiteout spares upper layers', [['.wh.a'], ['a']], { a: '1' }],
  ['an opaque marker in the only layer', [['m/a', 'm/.wh..wh..opq']], { 'm/a': '0' }],
  [
    'an opaque root',
    [
      ['a', 'm/b'],
      ['.wh..wh..opq', 'c'],
    ],
    { c: '1' },
  ],
  ['markers are never content', [['.wh..wh.plnk/1', 'm/.wh.']], {}],
  ['a file replaces a directory', [['m/a'], ['m']], { m: '1' }],
  ['a directory replaces a file', [['m'], ['m/a']], { 'm/a': '1' }],
  ['an empty directory replaces a file', [['m'], [{ name: 'm', type: 'directory' }]], {}],
  ['a directory entry keeps what is below', [['m/a'], [{ name: 'm/', type: 'directory' }]], { 'm/a': '0' }],
  ['a link replaces a directory', [['m/a'], [{ name: 'm', type: 'symlink', linkname: '/opt' }]], {}],
  [
    'system paths and unread paths are left out',
    [['bin/sh', 'etc/a', 'usr/a', 'etcd', '/m/a']],
    { etcd: '0', 'm/a': '0' },
  ],
  ['a link gives the topmost file', [['d/a', link('m', '/d')], ['d/a']], { 'd/a': '1', 'm/a': '1' }],
  ['a whiteout hides a link', [['a', link('m/l', '../a')], ['.wh.m']], { a: '0' }],
  ['a hard link is a copy', [['m/a', { name: 'm/b', type: 'link', linkname: '/m/a' }]], { 'm/a': '0', 'm/b': '0' }],
])('%s', async (_, layers, files) => {
  expect(await stack(...layers)).toEqual(files);
});

test('whiteouts hide lower layers only, in any order of entries', async () => {
  const upper = ['m/.wh..wh..opq', 'm/new', 'm/d/new', '.wh.both', 'both', '.wh.n', 'n/new'];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(upper, { minLength: upper.length }), async (order) => {
      expect(await stack(['m/old', 'm/new', 'm/d/old', 'both', 'n/old', 'kept'], order)).toEqual({
        'm/new': '1',
        'm/d/new': '1',
        both: '1',
        'n/new': '1',
        kept: '0',
      });
    }),
    { seed: 48, numRuns: 50 },
  );
});

test('owners, modes and extended attributes do not matter', async () => {
  const pax = { 'SCHILY.xattr.security.capability': '\x01\x02' };
  const layer: TestEntry[] = [
    { name: 'm', type: 'directory', mode: 0o500 },
    { name: 'm/a', content: 'a', mode: 0o400, uid: 0, pax },
  ];
  expect(await stack(layer)).toEqual({ 'm/a': 'a' });
});

test.each<[TestEntry, string]>([
  [{ name: '/../a' }, 'leaves the bundle root'],
  [{ name: 'm/a', type: 'link', linkname: '../a' }, 'outside the bundle root'],
  [{ name: 'm/a', type: 'link', linkname: 'usr/a' }, 'not part of the bundle'],
])('%j is refused', async (entry, message) => {
  await expect(stack(['usr/a', entry])).rejects.toThrow(message);
});

test.each([
  ['../../a', 'outside the bundle root'],
  ['/usr/a', 'not in the part of the image that the format reads'],
])('a link to %s is recorded as missing, unless it is part of the base image', async (target, why) => {
  const files = await stacked(['usr/a', link('m/a', target), link('lib/a', target)]);
  expect(missingUnder(files)).toEqual([{ path: 'm/a', why: expect.stringContaining(why) }]);
});
