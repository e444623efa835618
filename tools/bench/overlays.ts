import { join } from 'node:path';

import { toYaml } from '@rukpak/kube';

import { workload } from '../e2e/object-fixtures.js';
import { writeFiles } from '../sources/files.js';
import { createNamespace, install, serveFiles, yamlStream } from './batch.js';
import type { DevCluster } from './dev-cluster.js';
import { finding, scaled, type Row } from './row.js';
import { alternate, duration, ratio, timed } from './sampling.js';

const OVERLAYS = 20;

export const overlays: Row = {
  name: 'overlays',
  target: 'faster than kubectl apply --server-side -k of each',
  cluster: 'charts',
  async measure(cluster, settings) {
    const count = scaled(OVERLAYS, settings);
    const { kubectl, ours } = await alternate(settings.rounds, {
      async kubectl(round) {
        const { names, files } = await repositoryFor(cluster, `kubectl-overlay-${round}`, count);
        const root = await writeFiles(join(cluster.dir, `overlays-${round}`), files);
        return timed(async () => {
          for (const name of names) await cluster.run('kubectl', 'apply', '--server-side', '-k', join(root, name));
        });
      },
      async ours(round) {
        const { names, files } = await repositoryFor(cluster, `overlay-${round}`, count);
        const source = await serveFiles(cluster, files);
        const members = names.map((name) => ({
          name,
          format: 'kustomize' as const,
          source,
          spec: { installNamespace: name, config: { path: name } },
        }));
        return install(cluster, { name: `overlay-${round}`, members });
      },
    });
    return finding(
      ours < kubectl,
      `${count} in ${duration(ours)}: ${ratio(ours, kubectl)} kubectl (${duration(kubectl)})`,
    );
  },
};

/** One base of five objects, and overlays that each patch it into a namespace of their own name, which is made here. */
async function repositoryFor(
  cluster: DevCluster,
  prefix: string,
  count: number,
): Promise<{ names: string[]; files: Record<string, string> }> {
  const metadata = { name: 'web' };
  const files: Record<string, string> = {
    'base/kustomization.yaml': toYaml({
      resources: ['objects.yaml'],
      configMapGenerator: [{ name: 'settings', literals: ['mode=standard'] }],
      secretGenerator: [{ name: 'login', literals: ['user=web'] }],
    }),
    'base/objects.yaml': yamlStream([
      workload('default', 'web'),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      { apiVersion: 'v1', kind: 'Service', metadata, spec: { clusterIP: 'None', ports: [{ port: 80 }] } },
    ]),
  };
  const names = Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
  for (const name of names) {
    await createNamespace(cluster, name);
    const patch = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { minReadySeconds: 1 } };
    files[`${name}/kustomization.yaml`] = toYaml({
      namespace: name,
      resources: ['../base'],
      patches: [{ target: { kind: 'Deployment' }, patch: toYaml(patch) }],
      configMapGenerator: [{ name: 'settings', behavior: 'merge', literals: [`tenant=${name}`] }],
    });
  }
  return { names, files };
}
