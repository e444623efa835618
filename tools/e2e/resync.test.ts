import { expect, test } from 'vitest';

import { configMap } from './object-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: [] });

test('at rest, a resync lists the deployments again, but no installed object, and writes nothing', async () => {
  const proxy = await env.faultProxy('plain');
  await env.start('plain', { kubeconfig: proxy.kubeconfig, args: ['--resync-period=1s'] });
  const scenario = new Scenario(env, 'resting');
  await scenario.install([configMap('resting', 'settings')]);
  await scenario.condition('Healthy', { status: 'True' });
  const listsOf = (plural: string): number =>
    proxy.requests.filter(({ path, isWatch }) => path.endsWith(`/${plural}`) && !isWatch).length;
  const resyncs = async (count: number): Promise<void> => {
    proxy.requests.length = 0;
    await expect.poll(() => listsOf('bundledeployments')).toBeGreaterThanOrEqual(count);
  };
  // The install's last Event may still be on its way.
  await resyncs(2);

  await resyncs(4);

  expect(proxy.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  expect(listsOf('configmaps')).toBe(0);
});
