import { createHash } from 'node:crypto';

import { parseYaml, toYaml, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS, type ProvisionerName } from '@rukpak/local-cluster';

import { chart } from '../e2e/helm-fixtures.js';
import { RBAC, configMap, manifestFiles, widget, widgetCrd, withMeta, workload } from '../e2e/object-fixtures.js';
import { operatorBundle } from '../e2e/registry-fixtures.js';
import { bundleOf } from '../e2e/scenario.js';
import type { Environment, FileContents } from '../e2e/support/index.js';

/** One version of a deployment's bundle. Its objects go into the namespace that has the deployment's name. */
export interface Release {
  name: string;
  format: ProvisionerName;
  version: number;
  /** The deployment's own class, if it is not the format's: plain can install a registry Bundle. */
  installer?: ProvisionerName;
  withoutCrd?: boolean;
  /** Its content and its revision take more than one Secret each. */
  large?: boolean;
  /** The API server refuses one of its objects, when others have already been applied. */
  broken?: boolean;
}

function incompressible(namespace: string, name: string): KubeObject {
  const noise = createHash('shake256', { outputLength: 480 * 1024 }).update(name);
  return configMap(namespace, name, { noise: noise.digest('base64') });
}

/** Between two versions some objects stay, some change, and some are replaced by others. */
function manifestsOf({ name, format, version, withoutCrd, large, broken }: Release): KubeObject[] {
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }];
  const objects = [
    configMap(name, 'constant'),
    configMap(name, 'settings', { version: String(version), [`only-in-${version}`]: 'yes' }),
    { apiVersion: RBAC, kind: 'ClusterRole', metadata: { name: `${name}-reader-${version % 3}` }, rules },
    workload(name, 'web', { container: { image: `web:${version}` } }),
    ...(withoutCrd ? [] : [widgetCrd(name), widget(name, `bundled-${version % 2}`, { size: version })]),
    ...(large ? [incompressible(name, 'noise-a'), incompressible(name, 'noise-b')] : []),
    ...(broken ? [configMap(name, 'refused', { 'not a key': '' })] : []),
  ];
  // A registry bundle may hold neither: its workload comes from the ClusterServiceVersion.
  return objects.filter(({ kind }) => format !== 'registry' || (kind !== 'Deployment' && kind !== 'Widget'));
}

function filesOf(release: Release): FileContents {
  const { name, format, version } = release;
  const objects = manifestsOf(release);
  if (format === 'plain') return manifestFiles(objects);
  if (format === 'kustomize') return bundleOf(format, name, objects);
  if (format === 'helm') {
    const annotations = {
      'helm.sh/hook': 'pre-install,pre-upgrade,pre-delete',
      'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
    };
    const hook = toYaml(withMeta(configMap(name, 'hook'), { annotations }));
    return chart({ hook }, manifestFiles(objects, 'templates'), `${version}.0.0`);
  }
  // The CRD is among the objects, so that it is the same in every format.
  const spec = { customresourcedefinitions: {} };
  const { 'manifests/crd.yaml': ownCrd, ...operator } = operatorBundle(name, { version: `${version}.0.0`, spec });
  const [csv] = parseYaml('csv.yaml', operator['manifests/csv.yaml'] ?? '') as [KubeObject];
  const annotations = { 'operatorframework.io/suggested-namespace': name };
  return { ...operator, 'manifests/csv.yaml': toYaml(withMeta(csv, { annotations })), ...manifestFiles(objects) };
}

/** What the cluster must hold once the release is installed. A name that ends in `*` ends in a generated hash. */
export function objectsOf(release: Release): KubeObject[] {
  const { name, format, version } = release;
  if (format !== 'registry') return manifestsOf(release);
  const generated = { name: `${name}.v${version}.0.0-*` };
  return [
    ...manifestsOf(release),
    workload(name, name, { container: { name: 'manager', image: `${name}:${version}.0.0` } }),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: name, name } },
    { apiVersion: RBAC, kind: 'ClusterRole', metadata: generated },
    { apiVersion: RBAC, kind: 'ClusterRoleBinding', metadata: generated },
  ];
}

export async function deployRelease(env: Environment, release: Release): Promise<void> {
  const { name, format, installer = format } = release;
  const source = env.serve(filesOf(release));
  // Across classes it may not be set, and the bundle's suggestion holds.
  const installNamespace = installer === format ? name : undefined;
  await env.deploy(name, format, source, { installNamespace, provisionerClassName: PROVISIONER_IDS[installer] });
}
