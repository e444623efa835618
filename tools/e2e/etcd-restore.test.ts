import { cp, mkdtemp, rm } from 'node:fs/promises';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { CONFIG_MAP, Informer, SECRET, connect, fieldAt, refOf } from '@rukpak/kube';
import type { InformerOptions, KubeClient } from '@rukpak/kube';
import { startLocalCluster, writeKubeconfig, type LocalCluster } from '@rukpak/local-cluster';
import { afterAll, beforeAll, expect, test } from 'vitest';

import { Servers } from '../sources/loopback-server.js';
import { configMap, secret } from './object-fixtures.js';

const NAMESPACE = 'default';
/** More than a starting control plane writes, so that the restored one stays behind. */
const LOST_WRITES = 500;
const dir = await mkdtemp(join(tmpdir(), 'rukpak-restore-'));
const servers = new Servers();
const informers = new Map<string, Informer<string>>();
let cluster: LocalCluster;
let isUp = Promise.resolve();

const page = (name: string, text: string) => configMap(NAMESPACE, name, { text });

async function whileStopped(action: (etcdData: string) => Promise<void>): Promise<void> {
  const restart = async (): Promise<void> => {
    await cluster.stop();
    await action(join(cluster.stateDirectory, 'etcd'));
    cluster = await startLocalCluster({ dir, bare: true });
  };
  await (isUp = restart());
}

/** Like a patient load balancer, it hides an outage: watches end cleanly, and requests wait. */
async function startBalancer(): Promise<string> {
  const { origin } = await servers.listen(({ url = '' }, response) => {
    const forward = async (): Promise<void> => {
      await isUp;
      const options = { ...cluster.pki.admin, ca: cluster.ca, headers: { accept: response.req.headers.accept } };
      const outgoing = request(`${cluster.server}${url}`, options, (answer) => {
        response.writeHead(answer.statusCode ?? 502, { 'content-type': 'application/json' }).flushHeaders();
        answer.on('error', () => response.end()).pipe(response);
        response.on('close', () => outgoing.destroy());
      });
      outgoing.on('error', () => response.headersSent || void forward()).end();
    };
    void forward();
  }, cluster.pki.server);
  return writeKubeconfig(join(dir, 'balanced'), { server: origin, ca: cluster.ca }, { token: 'unused' });
}

function clientOf(kubeconfig: string): KubeClient {
  const client = connect({ kubeconfig });
  servers.onStop(() => client.close());
  return client;
}

async function inform(name: string, client: KubeClient, options: Partial<InformerOptions<string>> = {}): Promise<void> {
  const informer = new Informer<string>(client, {
    kind: CONFIG_MAP,
    namespace: NAMESPACE,
    // So long that no test can pass by a timeout, unless it sets its own.
    watchTimeoutMs: 600_000,
    project: (object) => {
      const text = fieldAt(object, 'data', 'text');
      return text === undefined ? undefined : `${object.metadata.name}: ${String(text)}`;
    },
    ...options,
  });
  informers.set(name, informer);
  servers.onStop(() => informer.stop());
  await informer.start();
}

beforeAll(async () => {
  cluster = await startLocalCluster({ dir, bare: true });
  for (const name of ['edited', 'deleted']) await cluster.client.create(page(name, 'backed up'));
  await whileStopped((data) => cp(data, `${data}.backup`, { recursive: true }));

  for (let count = 0; count < LOST_WRITES; count++) {
    await cluster.client.patch(refOf(page('edited', '')), { data: { text: String(count) } });
  }
  await cluster.client.delete(refOf(page('deleted', '')));
  await cluster.client.create(page('created', 'lost'));
  await cluster.client.create(secret(NAMESPACE, 'unrelated', {}));

  const balanced = await startBalancer();
  const shared = clientOf(balanced);
  await inform('after an outage', clientOf(cluster.kubeconfig));
  await inform('at its next resync', clientOf(balanced), { resyncMs: 2000 });
  await inform('after a long silence', clientOf(balanced), { watchTimeoutMs: 1000 });
  await inform("at another kind's resync", shared);
  await inform('of another kind', shared, { kind: SECRET, resyncMs: 2000 });

  await whileStopped(async (data) => {
    await rm(data, { recursive: true });
    await cp(`${data}.backup`, data, { recursive: true });
  });
});

afterAll(async () => {
  await servers.stop();
  await cluster.stop();
  await rm(dir, { recursive: true, force: true });
});

test.each(['after an outage', 'at its next resync', 'after a long silence', "at another kind's resync"])(
  'an informer finds what etcd was restored to, and follows it again, %s',
  async (name) => {
    const cached = (): string[] | undefined => informers.get(name)?.values().sort();
    await expect.poll(cached, { timeout: 30_000 }).toEqual(['deleted: backed up', 'edited: backed up']);

    const later = await cluster.client.create(page('later', name));
    await expect.poll(cached).toContain(`later: ${name}`);
    await cluster.client.delete(refOf(later));
  },
);
