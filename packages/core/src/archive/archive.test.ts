import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { InvalidInput } from '../failure.js';
import { asText, tarOf, tgzOf, type TestEntry } from '../fixtures/tar-builder.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { whyMissing } from '../missing.js';
import { packArchive, readArchive } from './archive.js';

const seeded = { seed: 7, numRuns: 100 };
const MIB = 1024 * 1024;

async function refusal(tgz: Buffer | AsyncIterable<Buffer>, limits = {}) {
  const error = await readArchive(tgz, { ...DEFAULT_LIMITS, ...limits }).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InvalidInput);
  return (error as Error).message;
}

test('any files come back as packed, whatever their order and however the bytes arrive', async () => {
  const segment = fc.string({ unit: fc.constantFrom(...'ab .-é日\n'), maxLength: 120, size: 'max' });
  const path = fc.array(segment, { minLength: 1, maxLength: 4 }).map((parts) => parts.map((p) => `x${p}`).join('/'));
  const content = fc.uint8Array({ maxLength: 1500, size: 'max' }).map((bytes) => Buffer.from(bytes));
  const entries = fc.uniqueArray(fc.tuple(path, content), { selector: ([name]) => name });
  await fc.assert(
    fc.asyncProperty(entries, fc.nat(40), async (files, cut) => {
      const tgz = await packArchive(new Map(files));
      expect((await packArchive(new Map(files.toReversed()))).equals(tgz)).toBe(true);
      const pieces = Readable.from([tgz.subarray(0, cut), tgz.subarray(cut)]);
      expect(await readArchive(pieces, DEFAULT_LIMITS)).toEqual(new Map(files));
    }),
    seeded,
  );
});

test('a file larger than any buffer on the way arrives whole', async () => {
  const content = randomBytes(3 * MIB);
  const files = await readArchive(await packArchive(new Map([['big', content]])), DEFAULT_LIMITS);
  expect(files.get('big')?.equals(content)).toBe(true);
});

test('only the paths and bytes of files are taken, also through links', async () => {
  const tgz = await tgzOf(
    { name: './', type: 'directory', mode: 0o500 },
    { name: './a//b/../c', content: 'old', mode: 0o4000, uid: 7 },
    { name: 'a/c', content: 'new' },
    { name: 'hard', type: 'link', linkname: './a/c' },
    { name: 'a/soft', type: 'symlink', linkname: '../hard' },
    { name: 'pipe', type: 'fifo' },
  );
  expect(asText(await readArchive(tgz, DEFAULT_LIMITS))).toEqual({ 'a/c': 'new', 'a/soft': 'new', hard: 'new' });
});

test.each(['../../x', '/x'])('a link to %s is recorded as missing', async (linkname) => {
  const files = await readArchive(await tgzOf({ name: 'a/l', type: 'symlink', linkname }), DEFAULT_LIMITS);
  expect(whyMissing(files, 'a/l')).toContain(`link "a/l" points to "${linkname}", outside the bundle root`);
});

test.each<[TestEntry, string]>([
  [{ name: '../x' }, 'path "../x" leaves the bundle root'],
  [{ name: 'a/../../x' }, 'path "a/../../x" leaves the bundle root'],
  [{ name: '/x' }, 'path "/x" leaves the bundle root'],
  [{ name: '..', type: 'directory' }, 'leaves the bundle root'],
  [{ name: 'l', type: 'link', linkname: '../x' }, 'outside the bundle root'],
  [{ name: 'l', type: 'link', linkname: 'absent' }, 'which is no earlier file'],
  [{ name: 'x'.repeat(5000) }, 'longer than 4096 characters'],
])('entry %# is refused', async (entry, message) => {
  expect(await refusal(await tgzOf({ name: 'fine' }, entry))).toContain(message);
});

test('what is not a whole tar.gz says so', async () => {
  const tar = await tarOf({ name: 'a', content: randomBytes(4000) });
  const tgz = gzipSync(tar);
  expect(await refusal(Buffer.from('<html>'))).toContain('gzip: invalid header');
  expect(await refusal(tar)).toContain('gzip: invalid header');
  expect(await refusal(Buffer.alloc(0))).toContain('gzip: invalid header: the content is empty');
  expect(await refusal(tgz.subarray(0, 2000))).toContain('cut off');
  expect(await refusal(gzipSync(tar.subarray(0, 2000)))).toContain('cut off');
  expect(await refusal(gzipSync('text '.repeat(500)))).toContain('not a tar archive');
  expect(await refusal(Buffer.concat([tgz.subarray(0, -8), Buffer.alloc(8)]))).toContain('damaged');
});

test('a damaged tar is read or refused, and never hangs', async () => {
  const tar = await tarOf({ name: 'd', type: 'directory' }, { name: `d/${'é'.repeat(80)}`, content: 'x'.repeat(600) });
  await fc.assert(
    fc.asyncProperty(fc.nat(tar.length - 1), fc.nat(255), fc.nat(tar.length), async (at, byte, length) => {
      const damaged = Buffer.from(tar).fill(byte, at, at + 1);
      const outcome = await readArchive(gzipSync(damaged.subarray(0, length)), DEFAULT_LIMITS).catch((e: unknown) => e);
      expect(outcome instanceof Map || outcome instanceof InvalidInput).toBe(true);
    }),
    seeded,
  );
});

test.each([
  [{ files: 2 }, 'the number of files exceeds the limit of 2', '--max-files'],
  [{ contentBytes: 29 }, 'the unpacked content exceeds the limit of 29 bytes', '--max-content-size'],
  [{ downloadBytes: 20 }, 'the download exceeds the limit of 20 bytes', '--max-download-size'],
])('the limit %o is named with its flag', async (limits, message, flag) => {
  const tgz = await tgzOf(
    { name: 'a', content: '0123456789' },
    { name: 'b', content: '0123456789' },
    { name: 'c', type: 'link', linkname: 'a' },
  );
  expect(await refusal(tgz, limits)).toMatch(new RegExp(`${message}.*${flag}`));
  expect((await readArchive(tgz, { ...DEFAULT_LIMITS, files: 3, contentBytes: 30 })).size).toBe(3);
});

test('an endless stream of padding is stopped at the limit', async () => {
  const member = gzipSync(Buffer.alloc(MIB));
  async function* endless() {
    for (;;) yield member;
  }
  expect(await refusal(endless(), { contentBytes: MIB, files: 10 })).toContain('--max-content-size');
});
