import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { CONFIG_MAP, fieldAt } from '@rukpak/kube';
import { test } from 'vitest';

import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: ['plain'] });

async function install(name: string, manifest: string) {
  await env.deploy(name, 'plain', env.serve({ 'manifests/app.yaml': manifest }));
  await env.installed(name);
  return (apiVersion: string, kind: string) => env.get({ apiVersion, kind, name, namespace: SYSTEM_NAMESPACE });
}

test.concurrent('YAML 1.1 scalars reach the cluster as kubectl would send them', async ({ expect }) => {
  const get = await install(
    'scalars',
    `
apiVersion: v1
kind: PodTemplate
metadata:
  name: scalars
  annotations: {date: 2024-01-01, time: 12:30}
template:
  spec:
    hostNetwork: yes
    hostPID: on
    terminationGracePeriodSeconds: 9007199254740993
    containers: [{name: main, image: shop}]
    volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0640}}]`,
  );
  expect(await get('v1', 'PodTemplate')).toMatchObject({
    metadata: { annotations: { date: '2024-01-01', time: '12:30' } },
    template: {
      spec: {
        hostNetwork: true,
        hostPID: true,
        terminationGracePeriodSeconds: 9007199254740993n,
        volumes: [{ secret: { defaultMode: 0o640 } }],
      },
    },
  });
});

test.concurrent(
  'a repeated key keeps its last value and warns, and empty documents are skipped',
  async ({ expect }) => {
    const get = await install(
      'repeated',
      '---\n# nothing\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: repeated\n  labels:\n    tier: first\n    tier: last\n---\n',
    );
    expect((await get('v1', 'ConfigMap'))?.metadata.labels?.tier).toBe('last');
    const events = async () =>
      JSON.stringify(await env.client.list({ apiVersion: 'v1', kind: 'Event' }, { namespace: 'default' }));
    await expect.poll(events).toContain('manifests/app.yaml:10: a key is repeated');
  },
);

test.concurrent('double braces are never evaluated', async ({ expect }) => {
  const data = { rule: 'summary: {{ $labels.instance }} is down {{- end' };
  const get = await install('braces', JSON.stringify({ ...CONFIG_MAP, metadata: { name: 'braces' }, data }));
  expect((await get('v1', 'ConfigMap'))?.data).toEqual(data);
});

test.concurrent("a NetworkPolicy's ingress.from arrives whole", async ({ expect }) => {
  const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'shop' } } }, { namespaceSelector: {} }] }];
  const kind = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };
  const get = await install(
    'policy',
    JSON.stringify({ ...kind, metadata: { name: 'policy' }, spec: { podSelector: {}, ingress } }),
  );
  expect(fieldAt(await get(kind.apiVersion, kind.kind), 'spec', 'ingress')).toEqual(ingress);
});
