import type { KubeObject } from '@rukpak/kube';

import type { DeploymentConfig } from './config.js';
import { withoutNulls, type DeploymentDefinition, type Operator, type PodSpec } from './csv.js';
import { configurePod } from './deployment-config.js';
import type { Placement } from './placement.js';

/** Where controller-runtime and extension API servers look for their certificate. */
const CERTIFICATE_VOLUMES = [
  { name: 'webhook-cert', mountPath: '/tmp/k8s-webhook-server/serving-certs', fileName: 'tls' },
  { name: 'apiservice-cert', mountPath: '/apiserver.local.config/certificates', fileName: 'apiserver' },
];

export interface DeploymentSettings {
  placement: Placement;
  config: DeploymentConfig;
  /** The Secret to mount, if the Deployment gets a serving certificate. */
  certificate: string | undefined;
}

export function deploymentOf(
  { name, label, spec }: DeploymentDefinition,
  operator: Operator,
  { placement: { namespace, targets }, config, certificate }: DeploymentSettings,
): KubeObject {
  const { template } = spec;
  const pod = certificate ? mountCertificate(template.spec, certificate) : template.spec;
  const podAnnotations = {
    ...config.annotations,
    ...operator.annotations,
    ...withoutNulls(template.metadata?.annotations),
    'olm.targetNamespaces': targets.join(','),
    'olm.operatorNamespace': namespace,
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace,
      ...(label && { labels: withoutNulls(label) }),
      ...(config.annotations && { annotations: config.annotations }),
    },
    spec: {
      ...spec,
      revisionHistoryLimit: 1,
      template: {
        ...template,
        metadata: { ...template.metadata, annotations: podAnnotations },
        spec: configurePod(pod, config),
      },
    },
  };
}

function mountCertificate(pod: PodSpec, secretName: string): PodSpec {
  const paths = new Set(CERTIFICATE_VOLUMES.map(({ mountPath }) => mountPath));
  const atOurPaths = pod.containers
    .flatMap(({ volumeMounts }) => volumeMounts ?? [])
    .filter(({ mountPath }) => paths.has(mountPath?.replace(/\/$/, '') ?? ''));
  const displaced = new Set([...CERTIFICATE_VOLUMES, ...atOurPaths].map(({ name }) => name));
  const kept = <Item extends { name?: string | null }>(items?: Item[] | null): Item[] =>
    (items ?? []).filter(({ name }) => !displaced.has(name));

  const volumes = CERTIFICATE_VOLUMES.map(({ name, fileName }) => ({
    name,
    secret: { secretName, items: ['crt', 'key'].map((end) => ({ key: `tls.${end}`, path: `${fileName}.${end}` })) },
  }));
  const mounts = CERTIFICATE_VOLUMES.map(({ name, mountPath }) => ({ name, mountPath }));
  return {
    ...pod,
    volumes: [...kept(pod.volumes), ...volumes],
    containers: pod.containers.map((each) => ({ ...each, volumeMounts: [...kept(each.volumeMounts), ...mounts] })),
    // An init container gets no certificate, but a mount of a volume that is gone would make the Pod invalid.
    ...(pod.initContainers && {
      initContainers: pod.initContainers.map((each) =>
        each.volumeMounts ? { ...each, volumeMounts: kept(each.volumeMounts) } : each,
      ),
    }),
  };
}
