import { BUNDLE_DEPLOYMENT, PLAIN_PROVISIONER, type BundleSource } from '@rukpak/api';
import { CONFIG_MAP, CRD, NAMESPACE, SECRET, toYaml, type KubeObject } from '@rukpak/kube';

export const RBAC = 'rbac.authorization.k8s.io/v1';

/** Fixtures name their namespace, so that `refOf` finds them in the cluster. */
export function configMap(
  namespace: string,
  name: string,
  data: Record<string, string> = { key: 'value' },
): KubeObject {
  return { ...CONFIG_MAP, metadata: { namespace, name }, data };
}

export function secret(namespace: string, name: string, stringData: Record<string, unknown>): KubeObject {
  return { ...SECRET, metadata: { namespace, name }, stringData };
}

export function namespaceNamed(name: string): KubeObject {
  return { ...NAMESPACE, metadata: { name } };
}

export function claim(namespace: string, name: string): KubeObject {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { namespace, name }, spec };
}

export interface WorkloadOptions {
  spec?: object;
  pod?: object;
  container?: object;
  /** Of the Pods. */
  annotations?: Record<string, string>;
  app?: string;
}

export function workload(namespace: string, name: string, options: WorkloadOptions = {}): KubeObject {
  const labels = { app: options.app ?? name };
  const containers = [{ name: 'main', image: 'app:1', ...options.container }];
  const template = { metadata: { labels, annotations: options.annotations }, spec: { containers, ...options.pod } };
  const spec = { selector: { matchLabels: labels }, template, ...options.spec };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace, name }, spec };
}

export function job(
  namespace: string,
  name: string,
  { spec, container, annotations }: WorkloadOptions = {},
): KubeObject {
  const template = {
    metadata: annotations && { annotations },
    spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'task:1', ...container }] },
  };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace, name }, spec: { template, ...spec } };
}

export function service(namespace: string, name: string, spec: object = {}): KubeObject {
  const usual = { selector: { app: name }, ports: [{ name: 'http', port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name }, spec: { ...usual, ...spec } };
}

export function childDeployment(name: string, source: BundleSource, spec: object = {}): KubeObject {
  const common = { provisionerClassName: PLAIN_PROVISIONER };
  const template = { spec: { ...common, source } };
  return { ...BUNDLE_DEPLOYMENT, metadata: { name }, spec: { ...common, template, ...spec } };
}

/** The schema of an object with these fields. */
export function integers(...fields: string[]): { type: 'object'; properties: object } {
  return { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, { type: 'integer' }])) };
}

/** By version, the schema of `spec`. The first version is the stored one. */
export type WidgetSchemas = Record<string, object>;

export function widgetCrd(owner: string, schemas?: WidgetSchemas): KubeObject {
  const anything = { v1: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = Object.entries(schemas ?? anything).map(([name, spec], index) => ({
    name,
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
  }));
  const group = `${owner}.example.com`;
  const spec = { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
  return { ...CRD, metadata: { name: `widgets.${group}` }, spec };
}

export function widget(owner: string, name: string, spec: object = { size: 1 }, version = 'v1'): KubeObject {
  return { apiVersion: `${owner}.example.com/${version}`, kind: 'Widget', metadata: { namespace: owner, name }, spec };
}

export function withMeta(object: KubeObject, metadata: Partial<KubeObject['metadata']>): KubeObject {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

export function manifestFiles(objects: KubeObject[], directory = 'manifests'): Record<string, string> {
  return Object.fromEntries(objects.map((object, index) => [`${directory}/${index}.yaml`, toYaml(object)]));
}
