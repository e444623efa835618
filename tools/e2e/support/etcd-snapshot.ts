import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { LOOPBACK, waitFor, type LocalCluster } from '@rukpak/local-cluster';
import { Client } from 'undici';

const KEYS = { key: base64('/registry/'), range_end: base64('/registry0') };
/** The control plane's own heartbeats. */
const LEASES = /^\/registry\/(masterleases|leases\/kube-system)\//;
const OPERATIONS_PER_TRANSACTION = 128;
const QUIET_MS = 300;

/** Values by key, both in base64 as etcd gives them. */
type Snapshot = Map<string, string>;

/**
 * Remembers all that a cluster stores, and gives a function that puts it back. It writes to etcd itself, where no
 * finalizer or webhook that a test left behind can hold it up. The API server and the controllers follow by watching.
 */
export async function snapshotOf(cluster: LocalCluster): Promise<() => Promise<void>> {
  const call = await etcdOf(cluster);

  async function read(): Promise<Snapshot> {
    const { kvs } = (await call('range', KEYS)) as { kvs: { key: string; value: string }[] };
    const lasting = kvs.filter((pair) => !LEASES.test(Buffer.from(pair.key, 'base64').toString()));
    return new Map(lasting.map((pair) => [pair.key, pair.value]));
  }

  /** Controllers answer a change with changes of their own, so `isSame` must hold for a moment. */
  async function untilQuiet(isSame: () => Promise<boolean>): Promise<void> {
    let changedAt = Date.now();
    const isQuiet = async (): Promise<boolean> => {
      if (!(await isSame())) changedAt = Date.now();
      return Date.now() - changedAt > QUIET_MS;
    };
    await waitFor('the cluster to stop changing', isQuiet, { timeoutMs: 30_000 });
  }

  let saved: Snapshot = new Map();
  await untilQuiet(async () => operationsFrom(saved, (saved = await read())).length === 0);

  return () =>
    untilQuiet(async () => {
      const operations = operationsFrom(await read(), saved);
      for (let at = 0; at < operations.length; at += OPERATIONS_PER_TRANSACTION) {
        await call('txn', { success: operations.slice(at, at + OPERATIONS_PER_TRANSACTION) });
      }
      return operations.length === 0;
    });
}

/** Stores objects as they are, with their UIDs, status and managed fields, which the API server would not take. */
export async function storeInEtcd(cluster: LocalCluster, objectsByKey: Record<string, object>): Promise<void> {
  const call = await etcdOf(cluster);
  const pairs = Object.entries(objectsByKey).map(
    ([key, object]) => [base64(key), base64(JSON.stringify(object))] as const,
  );
  // In one transaction, so that the garbage collector never sees an object without its owner.
  await call('txn', { success: operationsFrom(new Map(), new Map(pairs)) });
}

async function etcdOf(cluster: LocalCluster): Promise<(method: 'range' | 'txn', request: object) => Promise<unknown>> {
  const port = await readFile(join(cluster.stateDirectory, 'etcd.port'), 'utf8');
  const { cert, key } = cluster.pki.admin;
  const etcd = new Client(`https://${LOOPBACK}:${port}`, { connect: { ca: cluster.ca, cert, key } });
  cluster.onStop(() => etcd.destroy());
  return async (method, request) => {
    const { statusCode, body } = await etcd.request({
      method: 'POST',
      path: `/v3/kv/${method}`,
      body: JSON.stringify(request),
    });
    if (statusCode !== 200) throw new Error(`etcd refused a ${method}: ${await body.text()}`);
    return body.json();
  };
}

function operationsFrom(current: Snapshot, wanted: Snapshot): object[] {
  const added = [...current.keys()].filter((key) => !wanted.has(key));
  const changed = [...wanted].filter(([key, value]) => current.get(key) !== value);
  return [
    ...added.map((key) => ({ request_delete_range: { key } })),
    ...changed.map(([key, value]) => ({ request_put: { key, value } })),
  ];
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
