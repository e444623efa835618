import { BUNDLE_DEPLOYMENT, PLAIN_PROVISIONER, SYSTEM_NAMESPACE } from '@rukpak/api';
import { fieldAt, refOf } from '@rukpak/kube';
import { beforeAll, expect, test } from 'vitest';

import { configMap, workload } from '../object-fixtures.js';
import { Scenario } from '../scenario.js';
import { useCluster, type FaultProxy } from '../support/index.js';

const env = useCluster({ provisioners: [] });
const SHARDS = ['east', 'west'] as const;
type Shard = (typeof SHARDS)[number];
const proxies = {} as Record<Shard, FaultProxy>;

beforeAll(async () => {
  for (const shard of SHARDS) {
    proxies[shard] = await env.faultProxy('plain');
    const args = ['--leader-elect', '--leader-elect-lease-duration=2m', `--watch-label-selector=shard=${shard}`];
    await env.start('plain', { instance: shard, kubeconfig: proxies[shard].kubeconfig, args });
  }
});

async function moveTo({ name }: Scenario, shard: Shard): Promise<void> {
  await env.client.patch({ ...BUNDLE_DEPLOYMENT, name }, { metadata: { labels: { shard } } });
}

async function installIn(shard: Shard, name: string): Promise<Scenario> {
  const scenario = new Scenario(env, name);
  await scenario.deploy([configMap(name, 'settings', { version: '1' }), workload(name, 'web')]);
  await moveTo(scenario, shard);
  await env.installed(name);
  await scenario.condition('Healthy', { status: 'True' });
  return scenario;
}

function writesAbout({ name }: Scenario, shard: Shard): string[] {
  return proxies[shard].requests
    .filter(({ isWrite, path, body }) => isWrite && `${path}${body}`.includes(name))
    .map(({ method, path }) => `${method} ${path}`);
}

async function followed(scenario: Scenario, shard: Shard): Promise<void> {
  const labels = async (): Promise<unknown[]> =>
    (await scenario.bundles()).map(({ metadata }) => metadata.labels?.shard);
  await expect.poll(labels).toEqual([shard]);
}

test('each shard leads under a Lease of its own, and handles only its own deployments', async () => {
  const unclaimed = new Scenario(env, 'unclaimed');
  await unclaimed.deploy([]);

  const [eastern, western] = await Promise.all([installIn('east', 'eastern'), installIn('west', 'western')]);

  expect([...writesAbout(eastern, 'west'), ...writesAbout(western, 'east')]).toEqual([]);
  expect(SHARDS.flatMap((shard) => writesAbout(unclaimed, shard))).toEqual([]);
  await unclaimed.condition('Installed', { status: 'Unknown', reason: 'WaitingForProvisioner' });
  await followed(eastern, 'east');
  const leases = await env.client.list(
    { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' },
    { namespace: SYSTEM_NAMESPACE },
  );
  expect(leases.map(({ metadata }) => metadata.name)).toEqual(
    SHARDS.map(() => expect.stringContaining(PLAIN_PROVISIONER)),
  );
  expect(new Set(leases.map((lease) => fieldAt(lease, 'spec', 'holderIdentity'))).size).toBe(2);
});

test('a move between shards re-creates nothing, and the new shard repairs', async () => {
  const scenario = await installIn('east', 'moved');
  const identities = async (): Promise<unknown[]> => {
    const objects = [configMap('moved', 'settings'), workload('moved', 'web')];
    const live = await Promise.all(objects.map((object) => scenario.exists(object)));
    return [...live, ...(await scenario.bundles())].map(({ metadata: { uid, generation } }) => ({ uid, generation }));
  };
  const [before, stored] = [await identities(), await scenario.stored()];

  await moveTo(scenario, 'west');
  await followed(scenario, 'west');
  await scenario.reconciled();

  expect(await identities()).toEqual(before);
  expect(await scenario.stored()).toEqual(stored);
  expect(env.fetches((await scenario.deployment()).spec.template.spec.source)).toBe(1);
  const repairs = writesAbout(scenario, 'west').filter((write) => write.includes('/namespaces/moved/'));
  expect(new Set(repairs)).toEqual(new Set(['PATCH /api/v1/namespaces/moved/configmaps/moved-canary']));
});

test('a shard that gets a deployment back goes on from what the other one installed', async () => {
  const scenario = await installIn('east', 'returned');
  const settings = configMap('returned', 'settings', { version: '2' });
  await moveTo(scenario, 'west');
  await scenario.install([settings, configMap('returned', 'added-in-west')]);

  await moveTo(scenario, 'east');
  await followed(scenario, 'east');
  await scenario.reconciled();

  expect(await scenario.field(settings, 'data')).toEqual({ version: '2' });
  expect(await scenario.live(workload('returned', 'web'))).toBeUndefined();
  await scenario.uninstall();
  expect(await env.get(refOf(configMap('returned', 'added-in-west')))).toBeUndefined();
  await expect.poll(() => scenario.stored()).toEqual([]);
});
