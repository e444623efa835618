import { SYSTEM_NAMESPACE, customResourceDefinitions } from '@rukpak/api';
import { refOf } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { contentOf, settled } from '../migration/observations.js';
import { OldRukPak, type OldDeployment } from '../migration/old-rukpak.js';
import { configMap, manifestFiles } from '../object-fixtures.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ bare: true, provisioners: [] });

test('a cluster without RukPak is refused', async () => {
  const { code, stderr } = await env.rukpakctl(['migrate']);
  expect(code).toBe(1);
  expect(stderr).toContain('there is no RukPak to migrate');
});

test('after a provisioner has begun, uploads are still saved and owner references come off', async () => {
  const rukpak = await OldRukPak.install(env);
  await rukpak.createAccounts();
  const page = (name: string): ReturnType<typeof configMap> => configMap(SYSTEM_NAMESPACE, name, { text: 'original' });
  const common = (name: string) => ({ name, format: 'plain' as const, objects: [page(name)] });
  const source = { type: 'upload', upload: {} };
  const uploaded: OldDeployment = {
    ...common('uploaded'),
    source,
    upload: manifestFiles([page('uploaded')]),
    oldName: true,
  };
  const fetched: OldDeployment = { ...common('fetched'), source: env.serve(manifestFiles([page('fetched')])) };
  await Promise.all([uploaded, fetched].map((old) => rukpak.deploy(old)));
  for (const crd of customResourceDefinitions()) await env.client.apply(crd, { fieldManager: 'test' });
  await env.start('plain');
  await settled(env, fetched);
  await env.condition('uploaded', 'Progressing', { message: 'waiting for bundle to be uploaded' });
  await rukpak.finish();

  const { code, stderr } = await env.rukpakctl(['migrate']);
  expect(code, stderr).toBe(0);
  for (const old of [uploaded, fetched]) {
    await settled(env, old);
    expect(await contentOf(env, old)).toContain('original');
    expect((await env.get(refOf(page(old.name))))?.metadata.ownerReferences).toBeUndefined();
  }
});
