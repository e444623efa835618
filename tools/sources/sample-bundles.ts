import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { CONFIG_MAP, fieldAt, type KubeClient } from '@rukpak/kube';
import type { ProvisionerName } from '@rukpak/local-cluster';

import type { Texts } from './fetch.js';

/** The smallest bundle of a format that installs a ConfigMap of this name, holding `text`. */
export function sampleBundle(format: ProvisionerName, name: string, text = 'hello'): Texts {
  const configMap = JSON.stringify({ ...CONFIG_MAP, metadata: { name }, data: { text } });
  if (format === 'plain') return { 'manifests/page.yaml': configMap };
  if (format === 'kustomize') return { 'kustomization.yaml': 'resources: [page.yaml]\n', 'page.yaml': configMap };
  if (format === 'helm') {
    return { 'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`, 'templates/page.yaml': configMap };
  }
  const annotations = {
    'operators.operatorframework.io.bundle.mediatype.v1': 'registry+v1',
    'operators.operatorframework.io.bundle.package.v1': name,
  };
  const labels = { app: name };
  const pod = { metadata: { labels }, spec: { containers: [{ name: 'operator', image: 'operator' }] } };
  const csv = {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: `${name}.v1.0.0` },
    spec: {
      version: '1.0.0',
      installModes: [{ type: 'AllNamespaces', supported: true }],
      install: {
        strategy: 'deployment',
        spec: { deployments: [{ name, spec: { selector: { matchLabels: labels }, template: pod } }] },
      },
    },
  };
  return {
    'manifests/page.yaml': configMap,
    'manifests/csv.yaml': JSON.stringify(csv),
    'metadata/annotations.yaml': JSON.stringify({ annotations }),
  };
}

/** What the sample's ConfigMap holds in the cluster. */
export async function installedText(client: KubeClient, format: ProvisionerName, name: string): Promise<unknown> {
  const namespace = format === 'registry' ? `${name}-system` : SYSTEM_NAMESPACE;
  return fieldAt(await client.get({ ...CONFIG_MAP, namespace, name }), 'data', 'text');
}
