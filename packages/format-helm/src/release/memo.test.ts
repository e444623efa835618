import { createHash } from 'node:crypto';

import { expect, test } from 'vitest';

import { decodeRelease, encodeRelease, type Release } from './codec.js';
import { releaseContents } from './contents.js';
import { releaseMemo } from './memo.js';

const incompressible = createHash('shake256', { outputLength: 1_000_000 }).digest('base64');
const document = (name: string, data: string) =>
  `---\n# Source: shop/templates/${name}.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {a: "${data}"}\n`;
const small: Release = {
  name: 'shop',
  namespace: 'demo',
  version: 1,
  info: { status: 'deployed', notes: 'Welcome' },
  chart: { metadata: { name: 'shop', version: '1.0.0' }, values: { replicas: 1 } },
  config: { replicas: 2, id: 9007199254740993n },
  manifest: document('small', 'kept'),
};

async function stored(release: Release) {
  const memo = await releaseMemo(release);
  expect(memo.release.length).toBeLessThan(1024 * 1024);
  return decodeRelease(memo.release);
}

test('a release that fits is kept whole', async () => {
  expect(await stored(small)).toEqual(small);
});

test('a large object is cut down to its identity before anything else is lost', async () => {
  const release = await stored({ ...small, manifest: document('large', incompressible) + small.manifest });
  const { objects } = await releaseContents(release);
  expect(objects.map(({ object }) => [object.metadata.name, object.data])).toEqual([
    ['large', undefined],
    ['small', { a: 'kept' }],
  ]);
  expect(release.config).toEqual(small.config);
});

test.each<[string, Partial<Release>]>([
  ['values', { config: { incompressible } }],
  ['notes', { info: { status: 'deployed', notes: incompressible } }],
  ['hooks', { hooks: [{ path: 'hook', manifest: document('hook', incompressible) }] }],
  ['chart metadata', { chart: { metadata: { name: 'shop', version: '1.0.0', description: incompressible } } }],
])('a release with huge %s still fits, and still names its chart', async (_part, huge) => {
  expect((await stored({ ...small, ...huge })).chart?.metadata).toEqual(small.chart?.metadata);
});

test('an uncompressed record is read, and a damaged one is refused without being quoted', async () => {
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  expect(await decodeRelease(base64('{"info":{"status":"failed"}}'))).toEqual({ info: { status: 'failed' } });
  for (const damaged of [base64('hunter2'), base64('{}'), (await encodeRelease(small)).slice(0, 40), '']) {
    await expect(decodeRelease(damaged)).rejects.toThrow(/^it does not hold a Helm release$/);
  }
});
