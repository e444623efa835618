import { join } from 'node:path';

import { BUNDLE, BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { CONFIG_MAP, CRD, NAMESPACE, SECRET, groupOf, type Kind, type KubeObject } from '@rukpak/kube';
import { outputOf, type ProvisionerName } from '@rukpak/local-cluster';

import { chart, configMapOf } from '../e2e/helm-fixtures.js';
import { RBAC, claim, configMap, manifestFiles, secret, workload } from '../e2e/object-fixtures.js';
import { operatorBundle } from '../e2e/registry-fixtures.js';
import type { Environment, FileContents } from '../e2e/support/index.js';
import { writeFiles } from '../sources/files.js';
import { appIn, RELEASED_PROVISIONERS } from './release.js';

/** Each is installed in a namespace of its own name. */
export const DEPLOYMENTS: Record<string, { format: ProvisionerName; version(number: number): FileContents }> = {
  shop: {
    format: 'plain',
    version: (number) =>
      manifestFiles([
        configMap('shop', 'version', { number: String(number) }),
        configMap('shop', `only-in-${number}`),
        secret('shop', 'login', { user: 'somebody' }),
        claim('shop', 'data'),
        workload('shop', 'api'),
      ]),
  },
  web: {
    format: 'helm',
    version: (number) =>
      chart({ version: configMapOf('version', { number: String(number), token: 'randAlphaNum 8' }) }),
  },
  guard: {
    format: 'registry',
    version: (number) => ({
      ...operatorBundle('guard', { version: `${number}.0.0` }),
      ...manifestFiles([configMap('guard', 'version', { number: String(number) })]),
    }),
  },
  halfway: {
    format: 'plain',
    version: (number) =>
      manifestFiles([
        configMap('halfway', 'version', { number: String(number) }),
        configMap('halfway', `only-in-${number}`),
        workload('halfway', 'api', { container: { image: `app:${number}` } }),
      ]),
  },
};

/** With the name under which etcd keeps them. */
const KINDS: [resource: string, Kind][] = [
  ['namespaces', NAMESPACE],
  ['configmaps', CONFIG_MAP],
  ['secrets', SECRET],
  ['serviceaccounts', { apiVersion: 'v1', kind: 'ServiceAccount' }],
  ['persistentvolumeclaims', { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }],
  ['deployments', { apiVersion: 'apps/v1', kind: 'Deployment' }],
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map((kind): [string, Kind] => [
    `${kind.toLowerCase()}s`,
    { apiVersion: RBAC, kind },
  ]),
  ...[CRD, BUNDLE, BUNDLE_DEPLOYMENT].map((kind): [string, Kind] => [
    `${groupOf(kind.apiVersion)}/${kind.kind.toLowerCase()}s`,
    kind,
  ]),
];

/** Has a release install two versions of each deployment, and gives what it left in the cluster, by etcd key. */
export async function fillCluster(env: Environment, checkout: string): Promise<Record<string, KubeObject>> {
  const before = await objectsByKey(env);
  const proxy = await env.faultProxy('plain');
  for (const name of RELEASED_PROVISIONERS) {
    const kubeconfig = name === 'plain' ? proxy.kubeconfig : undefined;
    await env.start(name, { main: appIn(checkout, `${name}-provisioner`), kubeconfig });
  }
  const run = async (name: string, number: number, ...flags: string[]): Promise<void> => {
    const directory = await writeFiles(join(env.dir, `${name}-${number}`), DEPLOYMENTS[name]?.version(number) ?? {});
    const args = ['run', name, directory, '-n', name, `--kubeconfig=${env.kubeconfig}`, ...flags];
    await outputOf(process.execPath, [appIn(checkout, 'rukpakctl'), ...args]);
  };
  for (const name of Object.keys(DEPLOYMENTS)) await run(name, 1);
  for (const name of ['shop', 'web', 'guard']) await run(name, 2);

  // The ConfigMaps are then at version 2, the Deployment at version 1, and nothing is pruned.
  proxy.intercept(({ isWrite, path }) => {
    if (!isWrite || !path.endsWith('/halfway/deployments/api')) return undefined;
    env.process('plain').kill();
    return { status: 500 };
  });
  await run('halfway', 2, '--wait=false');
  await env.process('plain').exited;
  for (const name of RELEASED_PROVISIONERS) await env.stopProvisioner(name);

  const added = Object.entries(await objectsByKey(env)).filter(([key]) => !(key in before));
  return Object.fromEntries(added.filter(([, object]) => !isMadeAnew(object)));
}

/** The control plane's certificate and the content servers' keys belong to one cluster. */
function isMadeAnew({ metadata: { name } }: KubeObject): boolean {
  return name === 'kube-root-ca.crt' || name.endsWith('-self-signed');
}

async function objectsByKey({ client }: Environment): Promise<Record<string, KubeObject>> {
  const objects: Record<string, KubeObject> = {};
  for (const [resource, kind] of KINDS) {
    for (const object of await client.list(kind)) {
      const { resourceVersion, ...metadata } = object.metadata;
      const key = ['/registry', resource, metadata.namespace, metadata.name].filter(Boolean).join('/');
      objects[key] = { ...object, ...kind, metadata };
    }
  }
  return objects;
}
