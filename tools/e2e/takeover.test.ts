import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { fieldAt, toYaml, type KubeObject } from '@rukpak/kube';
import { describe, test } from 'vitest';

import { namespaceNamed, service, withMeta, workload } from './object-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: ['plain'] });

const FLUX_LABELS = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux' };
const TRACKED = { 'argocd.argoproj.io/tracking-id': 'apps:apps/Deployment:shop/server' };

// Each writes as its tool does: the same kind of request, the same field manager and the same marks.
const TOOLS = [
  { name: 'kubectl', flags: [], restarter: 'kubectl-rollout' },
  { name: 'kubectl-server-side', flags: ['--server-side'], restarter: 'kubectl-rollout' },
  {
    name: 'flux',
    flags: ['--server-side', '--field-manager=kustomize-controller'],
    labels: FLUX_LABELS,
    restarter: 'flux-client-side-apply',
  },
  { name: 'argo', flags: ['--field-manager=argocd-controller'], annotations: TRACKED, restarter: 'argocd-server' },
  {
    name: 'argo-server-side',
    flags: ['--server-side', '--field-manager=argocd-controller'],
    labels: { 'app.kubernetes.io/instance': 'apps' },
    restarter: 'argocd-server',
  },
];

function version(namespace: string, whole: boolean, image = 'app:1'): KubeObject[] {
  const env = [{ name: 'KEPT', value: '1' }, ...(whole ? [{ name: 'DROPPED', value: '2' }] : [])];
  const container = { image, env, ports: [{ containerPort: 80 }], resources: { requests: { cpu: '0.5' } } };
  const pod = whole ? { nodeSelector: { disk: 'fast' } } : {};
  const server = workload(namespace, 'server', { container, pod, spec: whole ? { minReadySeconds: 1 } : {} });
  const ports = [{ name: 'http', port: 80 }, ...(whole ? [{ name: 'dropped', port: 81 }] : [])];
  return [
    server,
    { ...workload(namespace, 'agent', { container, pod }), kind: 'StatefulSet' },
    service(namespace, 'server', { ports }),
  ];
}

describe.concurrent('objects that another tool manages', () => {
  test.for(TOOLS)(
    'are taken from $name with no restart, and lose a field that is dropped later',
    async (tool, { expect }) => {
      const { name, flags, labels, annotations, restarter } = tool;
      const app = new Scenario(env, name);
      const file = join(env.dir, `${name}.yaml`);
      // The first image's tag leaves the pull policy Always behind, which a fresh create of the second would not have.
      for (const image of ['app:latest', 'app:1']) {
        const marked = version(name, true, image).map((object) => withMeta(object, { labels, annotations }));
        await writeFile(file, [namespaceNamed(name), ...marked].map(toYaml).join('---\n'));
        await env.kubectl('apply', '-f', file, ...flags);
      }
      const [server, agent, front] = version(name, true);
      const stamp = { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': '2026-01-01T00:00:00Z' } } };
      await env.client.patch(
        { ...server, ...server.metadata },
        { spec: { template: stamp } },
        { fieldManager: restarter },
      );
      const state = () =>
        Promise.all([server, agent, front].map((object) => app.live(object))).then((all) =>
          all.map((live) => ({ uid: live?.metadata.uid, spec: live?.spec })),
        );
      const before = await state();

      await app.install(version(name, true), { adopt: true });
      await app.reconciled();
      expect(await state()).toEqual(before);
      // Without its marks, the other tool does not prune the object.
      const { metadata } = (await app.live(server)) ?? server;
      expect(JSON.stringify([metadata.labels, metadata.annotations])).not.toMatch(/fluxcd|argoproj|instance/);

      await app.install(version(name, false), { adopt: true });
      const after = await state();
      expect(JSON.stringify(after)).not.toMatch(/dropped|nodeSelector|minReadySeconds/i);
      expect(fieldAt(after[0], 'spec', 'template', 'metadata', 'annotations')).toEqual(stamp.metadata.annotations);
    },
  );
});
