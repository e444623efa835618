import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';

import type { BundleDeploymentSpec } from '@rukpak/api';
import { DEFAULT_LIMITS } from '@rukpak/core';
import { plainFormat } from '@rukpak/format-plain';
import { keyOf, parseYaml, refOf, toYaml, type KubeObject } from '@rukpak/kube';
import { outputOf } from '@rukpak/local-cluster';
import { renderManifests, type FormatRunner } from '@rukpak/revisions';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { MERGE_KEYS_FILE, deriveMergeKeys } from '../generate/merge-keys.js';
import { writeFiles } from '../sources/files.js';
import { useCluster } from './support/index.js';

type Patches = NonNullable<BundleDeploymentSpec['patches']>;

const env = useCluster({ provisioners: [] });

const byKey = (objects: unknown[]) =>
  Object.fromEntries((objects as KubeObject[]).map((object) => [keyOf(refOf(object)), object]));

async function ours(manifests: string, patches: Patches) {
  const context = { limits: DEFAULT_LIMITS, flags: {}, signal: new AbortController().signal };
  const runner: FormatRunner = { format: plainFormat, limits: DEFAULT_LIMITS, withContext: (call) => call(context) };
  const request = { runner, name: 'a', spec: { patches }, bundleClass: '', config: {}, systemNamespace: 'default' };
  const rendering = await renderManifests(request, new Map([['manifests/all.yaml', Buffer.from(manifests)]]));
  return { objects: byKey(rendering.objects), warnings: rendering.warnings };
}

async function kustomized(manifests: string, patches: Patches) {
  // kustomize wants a kind and a name even where the target says them.
  const complete = patches.map(({ target, patch }) => {
    const isBare = target && !/^(\[|- |kind:|apiVersion:)/m.test(patch);
    if (!isBare) return { target, patch };
    const [body] = parseYaml('patch', patch) as KubeObject[];
    return { target, patch: toYaml({ ...body, kind: 'Any', metadata: { name: 'any', ...body?.metadata } }) };
  });
  const files = { 'all.yaml': manifests, 'kustomization.yaml': toYaml({ resources: ['all.yaml'], patches: complete }) };
  const directory = await writeFiles(await mkdtemp(join(env.dir, 'overlay-')), files);
  return byKey(parseYaml('build', await outputOf(env.tools.kustomize, ['build', directory])));
}

const SHOP = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}, annotations: {team: a}, finalizers: [a.test/x, a.test/y]}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: app
          image: app:1
          args: [--one, --two]
          env: [{name: A, value: "1"}, {name: B, value: b}, {name: C, value: c}]
          ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}, {containerPort: 80, protocol: TCP}]
          volumeMounts: [{name: cache, mountPath: /cache}]
          resources: {limits: {cpu: "1", memory: 1Gi}}
        - {name: proxy, image: proxy:1, ports: [{containerPort: 90}, {containerPort: 91}]}
      tolerations: [{key: a}]
      schedulingGates: [{name: a}]
      volumes: [{name: cache, emptyDir: {}}, {name: settings, configMap: {name: settings}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: web-cleaner, namespace: jobs, labels: {tier: back}}
spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: a:1}, {name: b, image: b:1}]}}}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{name: http, port: 80, targetPort: http}, {name: admin, port: 81}]}
---
apiVersion: shop.test/v1
kind: Widget
metadata: {name: web, finalizers: [a.test/x]}
spec: {size: 1, parts: {a: 1, b: 2}, containers: [{name: a, image: a:1}, {name: b, image: b:1}]}
`;

const on = (kind: string, patch: string): Patches => [{ target: { kind }, patch }];
const pod = (spec: string) => on('Deployment', `spec: {template: {spec: ${spec}}}`);
const app = (fields: string) => pod(`{containers: [{name: app, ${fields}}]}`);
const proxy = (fields: string) => pod(`{containers: [{name: proxy, ${fields}}]}`);
const labelled = (target: Patches[number]['target']): Patches => [{ target, patch: 'metadata: {labels: {hit: x}}' }];

const CASES: Record<string, Patches> = {
  'a container is changed': proxy('image: proxy:2'),
  'a container is added': pod('{containers: [{name: log, image: log:1, tty: null}], initContainers: [{name: i}]}'),
  'a container is deleted': proxy('$patch: delete'),
  'the containers are replaced': pod('{containers: [{$patch: replace}, {name: only, image: only:1}]}'),
  "a CronJob's containers": on(
    'CronJob',
    'spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: b, image: b:2}]}}}}}',
  ),
  'env is set, added and deleted': app('env: [{name: C, value: x}, {name: N, value: new}, {name: B, $patch: delete}]'),
  'env moves to valueFrom': app('env: [{name: B, value: null, valueFrom: {secretKeyRef: {name: s, key: k}}}]'),
  'a number replaces quoted text': app('env: [{name: A, value: 2}], resources: {limits: {cpu: 0.5}}'),
  'a number replaces plain text': on('Service', 'spec: {ports: [{port: 80, targetPort: 8080}]}'),
  'ports with a protocol': app(
    'ports: [{containerPort: 53, protocol: UDP, name: dns}, {containerPort: 80, protocol: UDP}]',
  ),
  'one of two ports of a number is deleted': app('ports: [{containerPort: 53, protocol: TCP, $patch: delete}]'),
  'ports without a protocol': proxy('ports: [{containerPort: 91, name: b}, {containerPort: 90, $patch: delete}]'),
  "a Service's ports": on('Service', 'spec: {ports: [{port: 443, name: https}, {port: 81, nodePort: 30081}]}'),
  'volumes and mounts': pod(
    '{volumes: [{name: cache, emptyDir: null, hostPath: {path: /c}}, {name: settings, $patch: delete}, {name: tls, emptyDir: {}}], containers: [{name: app, volumeMounts: [{name: tls, mountPath: /tls}]}]}',
  ),
  'a list is deleted': pod('{volumes: [{$patch: delete}], tolerations: null}'),
  'lists without a key are replaced': [
    ...app('args: [--three]'),
    ...pod('{tolerations: [{key: b}], schedulingGates: [{name: b}]}'),
  ],
  'a mapping is replaced': app('resources: {$patch: replace, requests: {cpu: 1m}}'),
  'a mapping is deleted': app('resources: {limits: {$patch: delete}}'),
  'an object is deleted': on('Service', '$patch: delete'),
  finalizers: on('Deployment|Widget', 'metadata: {finalizers: [a.test/z, a.test/y]}'),
  'labels and annotations become text': on('Deployment', 'metadata: {labels: {a: 1}, annotations: {b: true}}'),
  'the name and namespace stay': on('CronJob', 'metadata: {name: other, namespace: other, labels: {a: b}}'),
  'a custom resource': on('Widget', 'spec: {size: null, parts: {b: 3, c: 4}, containers: [{name: b, image: b:2}]}'),
  'documents that name their objects': [
    {
      patch: `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: null}, annotations: {team: null}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: web-cleaner, namespace: jobs}, spec: {suspend: true}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, $patch: delete}`,
    },
  ],
  'a JSON patch': on(
    'Deployment',
    `- {op: test, path: /spec/template/spec/containers/0/resources/limits, value: {memory: 1Gi, cpu: "1"}}
- {op: replace, path: /spec/replicas, value: 3}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --three}
- {op: add, path: /spec/template/spec/containers/0/args/0, value: --zero}
- {op: copy, from: /spec/template/spec/containers/0/env, path: /spec/template/spec/containers/1/env}
- {op: move, from: /spec/template/spec/containers/0/env/0, path: /spec/template/spec/containers/0/env/2}
- {op: remove, path: /spec/template/spec/volumes/-1}
- {op: replace, path: /spec/paused, value: true}`,
  ),
  'a JSON patch adds a first annotation': on(
    'Widget',
    '[{"op": "add", "path": "/metadata/annotations/a.test~1b", "value": "c"}]',
  ),
  'a renamed object answers to both names': [
    ...on('Service', '- {op: replace, path: /metadata/name, value: www}'),
    ...labelled({ name: 'web' }),
    { target: { name: 'www' }, patch: 'spec: {type: NodePort}' },
  ],
  'a name is anchored': labelled({ name: 'web' }),
  'a name is an expression': labelled({ name: 'w.b-.*|none' }),
  'a namespace matches objects without one': labelled({ namespace: 'default' }),
  'a group and version': labelled({ group: 'apps|batch', version: 'v1' }),
  'a label selector': labelled({ labelSelector: 'tier in (front,back),tier!=front' }),
  'an annotation selector': labelled({ annotationSelector: 'team=a' }),
};

const PASSED_OVER: Record<string, Patches> = {
  'a port without the protocol that the object has': app('ports: [{containerPort: 80, name: http}]'),
  'a port with a protocol that the object lacks': proxy('ports: [{containerPort: 90, protocol: TCP, name: a}]'),
  'an entry that is to be replaced': proxy('$patch: replace, image: proxy:2'),
  'an object that is to be replaced': on('Service', '{$patch: replace, spec: {type: NodePort}}'),
  'the second of two entries': app('env: [{name: A, value: x}, {name: A, value: z}]'),
};

test.concurrent.each(Object.entries(CASES))('as kustomize: %s', async (_name, patches) => {
  const { objects, warnings } = await ours(SHOP, patches);
  expect(objects).toEqual(await kustomized(SHOP, patches));
  expect(objects).not.toEqual(byKey(parseYaml('shop', SHOP)));
  expect(warnings).toEqual([]);
});

test.concurrent.each(Object.entries(PASSED_OVER))('as kustomize, with a warning: %s', async (_name, patches) => {
  const { objects, warnings } = await ours(SHOP, patches);
  expect(objects).toEqual(await kustomized(SHOP, patches));
  expect(warnings).toEqual([expect.stringMatching(/^spec.patches\[0\]: \w+ web: .*no effect, as in kustomize/)]);
});

/** A Pod's spec, or a patch of one. There are few names, so that the two often meet. */
function podSpecs(isPatch: boolean): fc.Arbitrary<object> {
  const word = fc.constantFrom('a', 'b', 'c', 'd');
  const orNull = <T>(value: fc.Arbitrary<T>) => (isPatch ? fc.option(value, { freq: 6 }) : value);
  const directive = isPatch ? { $patch: fc.constantFrom('delete', 'merge', 'merge', 'replace') } : {};
  const mapping = (fields: Record<string, fc.Arbitrary<unknown>>, requiredKeys: string[] = []) =>
    fc.record<Record<string, unknown>>({ ...fields, ...directive }, { requiredKeys, noNullPrototype: true });
  const list = (key: string, keys: fc.Arbitrary<unknown>, fields: Record<string, fc.Arbitrary<unknown>>) =>
    orNull(
      fc.uniqueArray(mapping({ [key]: keys, ...fields }, [key]), { maxLength: 3, selector: (entry) => entry[key] }),
    );
  const containers = list('name', word, {
    image: orNull(word),
    args: orNull(fc.array(word, { maxLength: 2 })),
    env: list('name', word, { value: orNull(word) }),
    ports: list('containerPort', fc.constantFrom(1, 2, 3), {
      protocol: fc.constantFrom('TCP', 'UDP'),
      name: word,
    }).filter(
      // Where the object has no ports, kustomize adds the very port that such a patch deletes.
      (ports) =>
        !(ports?.some((port) => port.protocol) && ports.some((port) => !port.protocol && port.$patch === 'delete')),
    ),
    resources: orNull(mapping({ limits: orNull(mapping({ cpu: orNull(word), memory: orNull(word) })) })),
  });
  const volumes = list('name', word, { emptyDir: orNull(mapping({ medium: word })) });
  return fc.record({ containers, volumes }, { noNullPrototype: true });
}

test('random patches give what kustomize gives', async () => {
  const pairs = fc.sample(fc.tuple(podSpecs(false), podSpecs(true)), {
    seed: 15,
    numRuns: 300,
  });
  const stream = (side: 0 | 1) =>
    pairs
      .map((pair, index) => {
        const kind = index % 10 ? { apiVersion: 'v1', kind: 'Pod' } : { apiVersion: 'batch/v1', kind: 'Job' };
        const spec = index % 10 ? pair[side] : { template: { spec: pair[side] } };
        return toYaml({ ...kind, metadata: { name: `n${index}` }, spec });
      })
      .join('---\n');
  const patches = [{ patch: stream(1) }];
  const [{ objects }, expected] = await Promise.all([ours(stream(0), patches), kustomized(stream(0), patches)]);
  expect(Object.keys(objects)).toHaveLength(pairs.length);
  for (const [key, object] of Object.entries(objects)) {
    expect.soft(object, JSON.stringify(pairs[Number(object.metadata.name.slice(1))])).toEqual(expected[key]);
  }
});

test('the table of merge keys is what the API server and kustomize give', async () => {
  const table: unknown = JSON.parse(await readFile(MERGE_KEYS_FILE, 'utf8'));
  expect(table, 'run "npm run generate:merge-keys"').toEqual(await deriveMergeKeys(env.client, env.tools.kustomize));
});
