import { refOf } from '@rukpak/kube';
import { afterEach, beforeAll, expect, test } from 'vitest';

import { useServers } from '../sources/file-scope.js';
import { chart } from './helm-fixtures.js';
import { configMap } from './object-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

// Nothing that hangs here ever times out, so an install that waited for it would never end.
const env = useCluster({ provisioners: [], args: ['--operation-timeout=1h', '--concurrency=4'] });
const servers = useServers();
let proxy;

beforeAll(async () => {
  proxy = await env.faultProxy('plain');
  await env.start('plain', { kubeconfig: proxy.kubeconfig });
});
afterEach(() => proxy.intercept());

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const manyMaps = (namespace, count) => many(count, (index) => configMap(namespace, `map-${index}`));

test('sources that hang, on one server and on many, hold up no other install, and end with their deployments', async () => {
  const silent = await Promise.all(many(7, () => servers.listen(() => undefined)));
  const urls = [...many(10, (index) => `${silent[0].origin}/${index}`), ...silent.slice(1).map(({ origin }) => origin)];
  for (const [index, url] of urls.entries())
    await env.deploy(`hangs-${index}`, 'plain', { type: 'http', http: { url } });
  await expect.poll(() => silent.map(({ requests }) => requests.length)).toEqual([4, 1, 1, 1, 1, 1, 1]);

  await new Scenario(env, 'beside-sources').install([]);
  expect(silent[0].requests).toHaveLength(4);
  const fetching = `fetching the http source from ${new URL(silent[1].origin).host}`;
  await env.condition('hangs-10', 'Progressing', { message: fetching });
  await env.condition('hangs-9', 'Progressing', { message: /has not begun.*others that wait for the same server/ });

  for (const index of urls.keys()) await env.uninstall(`hangs-${index}`);
  await expect.poll(() => silent.map(({ openConnections }) => openConnections())).toEqual(silent.map(() => 0));
});

test('a deployment whose writes hang holds only its share of the connections', async () => {
  const releases = [];
  proxy.intercept(({ isWrite, path }) => {
    if (isWrite && path.includes('/stuck/configmaps')) return new Promise((resolve) => releases.push(resolve));
  });
  await new Scenario(env, 'stuck').deploy(manyMaps('stuck', 60));
  await expect.poll(() => releases.length).toBe(10);

  const innocent = new Scenario(env, 'beside-writes');
  await innocent.install([]);
  await innocent.reconciled();
  expect(releases).toHaveLength(10);

  proxy.intercept();
  for (const release of releases) release();
  await env.installed('stuck');
});

test('charts that loop hold up no other chart', async () => {
  await env.start('helm', { args: ['--concurrency=32'] });
  const endless = chart({ a: '{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}' });
  for (let index = 0; index < 4; index++) await env.deploy(`loops-${index}`, 'helm', env.serve(endless));
  for (let index = 0; index < 4; index++) await env.condition(`loops-${index}`, 'Installed', { reason: 'RollingOut' });
  await new Scenario(env, 'beside-loops', 'helm').install([]);
  await env.stopProvisioner('helm');
});

test('an uninstall reads no object that the watch knows, and still keeps one that was marked a moment ago', async () => {
  const scenario = new Scenario(env, 'unread');
  const [marked, ...others] = manyMaps('unread', 5);
  await scenario.install([marked, ...others]);
  proxy.intercept(async ({ method, path }) => {
    if (method === 'DELETE' && path.endsWith('/map-0'))
      await scenario.edit(marked, { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } });
  });
  const before = proxy.requests.length;
  await scenario.uninstall();

  const reads = proxy.requests.slice(before).filter(({ method, path }) => method === 'GET' && /\/map-[1-9]/.test(path));
  expect(reads).toEqual([]);
  expect(await scenario.live(marked)).toBeDefined();
  for (const other of others) await env.gone(refOf(other));
});

test('a repair reads no record again', async () => {
  const scenario = new Scenario(env, 'resting');
  await scenario.install(manyMaps('resting', 3));
  const before = proxy.requests.length;
  await scenario.reconciled();
  expect(
    proxy.requests.slice(before).filter(({ method, path }) => method === 'GET' && /secrets.*resting/.test(path)),
  ).toEqual([]);
});
