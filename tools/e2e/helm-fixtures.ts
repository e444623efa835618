import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

import type { BundleDeploymentSpec } from '@rukpak/api';
import { CONFIG_MAP, toYaml, type ConfigMap, type ObjectRef } from '@rukpak/kube';

import { writeFiles } from '../sources/files.js';
import type { Environment, FileContents } from './support/index.js';

/** A chart named hello-world. Keys of `templates` are file names without their extension. */
export function chart(templates: Record<string, string>, files: FileContents = {}, version = '1.0.0'): FileContents {
  return {
    'Chart.yaml': toYaml({ apiVersion: 'v2', name: 'hello-world', version, appVersion: '7' }),
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`templates/${name}.yaml`, text])),
    ...files,
  };
}

export function under(directory: string, files: FileContents): FileContents {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]));
}

export async function writeChart(parent: string, files: FileContents): Promise<string> {
  return writeFiles(await mkdtemp(join(parent, 'chart-')), files);
}

/** A ConfigMap whose entries are the results of template expressions. */
export function configMapOf(name: string, expressions: Record<string, string> = {}, annotations = {}): string {
  const entries = Object.entries(expressions).map(([key, code]) => `  ${key}: {{ ${code} | toString | toJson }}\n`);
  const metadata = JSON.stringify({ name, annotations });
  return `apiVersion: v1\nkind: ConfigMap\nmetadata: ${metadata}\ndata:\n${entries.join('')}`;
}

export const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations: {{ tpl (.Values.podAnnotations | default "{}") . }}
    spec:
      containers:
        - name: web
          image: web:1
          resources: {{ .Values.resources | toJson }}
`;

/** With `invalid: true`, an object that renders and that the API server refuses. */
export const INVALID =
  '{{ if .Values.invalid }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {"a b": c}\n{{ end }}';

export function deploymentRef(release: string, namespace = release): ObjectRef {
  return { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: `${release}-hello-world` };
}

export function crdOf(kind: string, properties: object = {}): string {
  const plural = `${kind.toLowerCase()}s`;
  const spec = { type: 'object', properties };
  const openAPIV3Schema = { type: 'object', properties: { spec, status: { type: 'object', properties } } };
  return toYaml({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.charts.test` },
    spec: {
      group: 'charts.test',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [
        { name: 'v1', served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } },
      ],
    },
  });
}

export interface HistoryEntry {
  revision: number;
  status: string;
  chart: string;
  description: string;
}

export interface Releases {
  /** Deploys a chart into the namespace that has the deployment's name. */
  deploy(name: string, files: FileContents, values?: unknown, spec?: Partial<BundleDeploymentSpec>): Promise<void>;
  /** The same, and waits until it is installed. */
  install: Releases['deploy'];
  /** The entries of a ConfigMap in that namespace. */
  data(name: string, configMap: string): Promise<Record<string, string> | undefined>;
  /** What the real `helm history` says. */
  history(name: string, namespace?: string): Promise<HistoryEntry[]>;
}

export function releasesOf(env: Environment): Releases {
  // The same files keep their URL, so that a change of values alone makes no new Bundle.
  const sources = new WeakMap<FileContents, ReturnType<Environment['serve']>>();
  const deploy: Releases['deploy'] = async (name, files, values, spec) => {
    const source = sources.get(files) ?? env.serve(files);
    sources.set(files, source);
    await env.deploy(name, 'helm', source, { installNamespace: name, config: { values }, ...spec });
  };
  return {
    deploy,
    async install(name, ...rest) {
      await deploy(name, ...rest);
      await env.installed(name);
    },
    data: async (namespace, name) => (await env.get<ConfigMap>({ ...CONFIG_MAP, namespace, name }))?.data,
    history: async (name, namespace = name) =>
      JSON.parse(await env.helm('history', name, '-n', namespace, '-o', 'json')) as HistoryEntry[],
  };
}
