import { join } from 'node:path';

import { refOf } from '@rukpak/kube';
import { shippedPath } from '@rukpak/local-cluster';
import { expect, test } from 'vitest';

import { flagsOf } from '../compatibility/flags.js';
import flags from '../compatibility/released/flags.json';
import { configMap } from './object-fixtures.js';
import { bundleApp } from './support/build-apps.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: [] });

test('every command and flag of the release is still there', async () => {
  const current = new Set(await flagsOf(shippedPath()));
  expect(flags.filter((flag) => !current.has(flag))).toEqual([]);
});

test('a format written against the release has every member called', async () => {
  const project = shippedPath('tools', 'compatibility', 'released', 'provisioner');
  expect(await bundleApp(project)).toMatchObject({ code: 0 });
  const { kubeconfig } = await env.serviceAccount('example-released', { clusterRoles: ['cluster-admin'] });
  await env.start('plain', { main: join(project, 'dist', 'main.js'), kubeconfig, args: ['--audience=all'] });

  const [page, record] = [configMap('old', 'page'), configMap('old', 'old-record')];
  const source = env.serve({ 'all.yaml': JSON.stringify(page) });
  const provisionerClassName = 'example-released';
  const template = { spec: { provisionerClassName, source } };
  await env.deploy('old', 'plain', source, {
    provisionerClassName,
    template,
    installNamespace: 'old',
    config: { greeting: 'hi' },
  });
  await env.installed('old');
  expect((await env.get(refOf(page))).data).toEqual({ says: 'hi all', state: 'issued' });
  expect((await env.get(refOf(record))).data).toEqual({ operation: 'install', count: '1' });

  await env.uninstall('old');
  expect([await env.get(refOf(page)), await env.get(refOf(record))]).toEqual([undefined, undefined]);
});
