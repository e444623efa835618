import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startLocalCluster } from '@rukpak/local-cluster';

import { MERGE_KEYS_FILE, deriveMergeKeys } from './merge-keys.js';

const dir = await mkdtemp(join(tmpdir(), 'merge-keys-cluster-'));
const cluster = await startLocalCluster({ dir, bare: true });
try {
  const table = await deriveMergeKeys(cluster.client, cluster.tools.kustomize);
  const lines = Object.entries(table).map(([type, fields]) => `  ${JSON.stringify(type)}: ${JSON.stringify(fields)}`);
  await writeFile(MERGE_KEYS_FILE, `{\n${lines.sort().join(',\n')}\n}\n`);
} finally {
  await cluster.stop();
  await rm(dir, { recursive: true });
}
