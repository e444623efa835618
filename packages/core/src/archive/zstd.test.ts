import { Readable } from 'node:stream';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { InvalidInput } from '../failure.js';
import { CutOff, collect } from './byte-stream.js';
import { unzstd } from './zstd.js';

// Written by the zstd command: LINES from a pipe (several blocks, a checksum), and "short" from a file (one segment).
const STREAMED = Buffer.from(
  'KLUv/QRo1AAAkGtpbmQ6IENvbmZpZ01hcCAxCgEA1v8rn2FsAAAIMgIAzEAgl5Zf6RMIZAAACDMCAKwBoEuTXw6ARAAAAAEA/f85AAI9AAAAAQBdnQdAi40XfQ==',
  'base64',
);
const SHORT = Buffer.from('KLUv/SAFKQAAc2hvcnQ=', 'base64');
const LINES = [1, 2, 3].map((number) => `kind: ConfigMap ${number}\n`.repeat(10_000)).join('');
const SKIPPABLE = Buffer.from('502a4d1802000000ffff', 'hex');

const decode = (...chunks: Buffer[]) => collect(unzstd(Readable.from(chunks)));

test('frames are decoded in turn, wherever the chunks are cut', async () => {
  const all = Buffer.concat([SKIPPABLE, STREAMED, SHORT, SKIPPABLE, SHORT]);
  await fc.assert(
    fc.asyncProperty(fc.nat(all.length), async (cut) => {
      expect((await decode(all.subarray(0, cut), all.subarray(cut))).toString() === `${LINES}shortshort`).toBe(true);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('a bomb comes out one block at a time, so that a limit can stop it', async () => {
  const repeatedByte = Buffer.from('02001000', 'hex');
  const bomb = Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), Buffer.alloc(4_000_000, repeatedByte)]);
  const blocks = unzstd(Readable.from([bomb]))[Symbol.asyncIterator]();
  expect((await blocks.next()).value).toHaveLength(128 * 1024);
});

test('a huge window, a cut and trailing garbage are refused', async () => {
  await expect(decode(SHORT, Buffer.from('28b52ffd00a0', 'hex'))).rejects.toThrow('window exceeds 64 MiB');
  await expect(decode(STREAMED.subarray(0, -6))).rejects.toThrow(CutOff);
  await expect(decode(SHORT, Buffer.from('garbage'))).rejects.toThrow(InvalidInput);
});
