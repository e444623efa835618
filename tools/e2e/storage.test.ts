import { createHash, randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';

import { SYSTEM_NAMESPACE as namespace } from '@rukpak/api';
import { ChunkStore, DamagedBlob } from '@rukpak/core';
import { SECRET } from '@rukpak/kube';
import { History, RevisionStore } from '@rukpak/revisions';
import { expect, test } from 'vitest';

import { configMap } from './object-fixtures.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: [] });
const chunks = () => new ChunkStore(env.client, namespace);
const history = (name) => History.open({ store: chunks(), revisions: new RevisionStore(env.client, chunks()) }, name);
const secretsOf = async (name) =>
  (await env.client.list(SECRET, { namespace, metadataOnly: true })).filter(({ metadata }) =>
    metadata.name.endsWith(`.${name}`),
  );

function writeSecret(name: string, values: Record<string, Buffer | string>) {
  const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  return env.client.create({ ...SECRET, metadata: { namespace, name }, data: Object.fromEntries(data) });
}

// Spelled out, and never to be changed: this is what users' clusters hold.
test('a ledger and a revision of format 1 open whole', async () => {
  const objects = [configMap('shop', 'settings')];
  const leftovers = [{ apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'old' }];
  const revision = { id: 'r1', namespace: 'shop', objects, hooks: [], leftovers, spared: [], inherited: [] };
  const bytes = gzipSync(JSON.stringify(revision));
  const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  const head = JSON.stringify({ format: 1, digest, size: bytes.length, chunks: 2 });
  await writeSecret('rukpak.revision.0.shop.1', { head, chunk: bytes.subarray(0, 20) });
  await writeSecret('rukpak.revision.1.shop.1', { chunk: bytes.subarray(20) });
  const entry = { number: 1, id: 'r1', operation: 'install', state: 'installed', storedBytes: bytes.length };
  await writeSecret('rukpak.ledger.shop', { ledger: gzipSync(JSON.stringify({ format: 1, entries: [entry] })) });

  const opened = await history('shop');
  expect(await opened.newestStored()).toEqual({ entry, revision });
  expect((await opened.inventory()).map(({ name }) => name)).toEqual(['settings', 'old']);
});

test('a newer format is refused, and left as it is', async () => {
  await writeSecret('rukpak.ledger.future', { ledger: gzipSync(JSON.stringify({ format: 2 })) });
  await writeSecret('rukpak.content.0.future', { head: JSON.stringify({ format: 2 }) });
  const id = { purpose: 'content', name: 'future' };
  await expect(history('future')).rejects.toThrow('upgrade to a release that reads it');
  await expect(chunks().put(id, { bytes: Buffer.from('new') })).rejects.toThrow('upgrade to a release that reads it');
  expect(await secretsOf('future')).toHaveLength(2);
});

test('a lost chunk is noticed, and the rest can still be deleted', async () => {
  const id = { purpose: 'upload', name: 'damaged' };
  const bytes = randomBytes(2_000_000);
  await chunks().put(id, { bytes });
  expect((await chunks().get(id)).bytes.equals(bytes)).toBe(true);
  await env.client.delete({ ...SECRET, namespace, name: 'rukpak.upload.1.damaged' });
  await expect(chunks().get(id)).rejects.toThrow(DamagedBlob);
  await chunks().delete(id);
  expect(await secretsOf('damaged')).toEqual([]);
});
