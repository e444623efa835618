import { fieldAt, groupKindOf, isRecord, recordsAt, type KubeObject } from '@rukpak/kube';

import { isBuiltIn } from '../served-kinds.js';
import { withoutPaths, type Path } from './paths.js';

// What a manifest carries along when it is exported from a cluster.
const CONTROLLERS_ANNOTATIONS = [
  /^deployment\.kubernetes\.io\//,
  /^deprecated\.daemonset\.template\.generation$/,
  /^kubectl\.kubernetes\.io\/last-applied-configuration$/,
  /^pv\.kubernetes\.io\/(bind-completed|bound-by-controller)$/,
  /^autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)$/,
  /^endpoints\.kubernetes\.io\/last-change-trigger-time$/,
  /^kubernetes\.io\/service-account\.uid$/,
  /^control-plane\.alpha\.kubernetes\.io\/leader$/,
];
const ASKS_FOR_INJECTION = /\/inject-(ca-from|ca-from-secret|apiserver-ca|cabundle)$/;
const CERTIFICATE_KEY = /(\.crt|\.key|\.pem|^cert|^key|^ca)$/;

/** Where a blank value asks the cluster to choose one. */
const CHOSEN_BY_CLUSTER: Record<string, (manifest: KubeObject) => Path[]> = {
  Service: (manifest) => [
    ['spec', 'clusterIP'],
    ['spec', 'healthCheckNodePort'],
    ...recordsAt(manifest, 'spec', 'ports').map((_port, index) => ['spec', 'ports', index, 'nodePort']),
  ],
  PersistentVolumeClaim: () => [['spec', 'volumeName']],
  Pod: () => [['spec', 'nodeName']],
};

/** The manifest without what only holds a place for somebody else's value. */
export function withoutPlaceholders(manifest: KubeObject): KubeObject {
  const blank = [...caBundlePaths(manifest), ...(CHOSEN_BY_CLUSTER[groupKindOf(manifest)]?.(manifest) ?? [])].filter(
    (path) => isBlank(fieldAt(manifest, ...path)),
  );
  const annotations = Object.keys(manifest.metadata.annotations ?? {})
    .filter((name) => CONTROLLERS_ANNOTATIONS.some((pattern) => pattern.test(name)))
    .map((name) => ['metadata', 'annotations', name]);
  return withoutPaths(manifest, [...blank, ...annotations]);
}

/** Placeholders that a new object needs, and that yield to whatever is there later. */
export function provisionalPaths(manifest: KubeObject, live: KubeObject): string[][] {
  const isInjected = Object.keys(manifest.metadata.annotations ?? {}).some((name) => ASKS_FOR_INJECTION.test(name));
  if (isInjected && groupKindOf(manifest) !== 'Secret') return caBundlePaths(manifest).map((path) => path.map(String));
  if (groupKindOf(manifest) !== 'Secret' || !isRecord(manifest.data)) return [];
  return Object.entries(manifest.data)
    .filter(([key, value]) => CERTIFICATE_KEY.test(key) && isBlank(value) && fieldAt(live, 'data', key))
    .map(([key]) => ['data', key]);
}

function caBundlePaths(manifest: KubeObject): Path[] {
  if (!isBuiltIn(manifest)) return [['spec', 'caBundle']];
  return [
    ['spec', 'caBundle'],
    ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'],
    ...recordsAt(manifest, 'webhooks').map((_webhook, index) => ['webhooks', index, 'clientConfig', 'caBundle']),
  ];
}

/** `Cg==` is one line break in base64, which older generators wrote because the field was required. */
function isBlank(value: unknown): boolean {
  return value === null || value === 0 || value === '' || value === 'Cg==' || value === 'XG4=';
}
