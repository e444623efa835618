import { joinName, permissionHash, REGISTRY_LAYOUT } from '@rukpak/core';
import { describeRef, fieldAt, parseYaml, refOf, type KubeObject } from '@rukpak/kube';
import { describe, expect, test } from 'vitest';

import {
  CONTEXT,
  deployment,
  ofKind,
  operatorFiles,
  READ_PODS,
  renderOperator,
  webhook,
  WIDGET_CRD,
} from './fixtures/operator.js';
import { registryFormat } from './format.js';

const ROLE = joinName('widgets.v1-manager', permissionHash({ serviceAccountName: 'manager', rules: [READ_PODS] }));
const templateOf = (rendering: { objects: KubeObject[] }, ...path: string[]) =>
  fieldAt(ofKind(rendering, 'Deployment')[0], 'spec', 'template', ...path);

test("an operator keeps RukPak's namespace, accounts and role names", async () => {
  const rendering = await renderOperator({ deployments: [deployment('widgets', { serviceAccountName: 'runner' })] });
  expect(rendering.objects.map((object) => describeRef(refOf(object)))).toEqual([
    'Namespace widgets-system',
    'CustomResourceDefinition widgets.example.com',
    'ServiceAccount widgets-system/manager',
    'ServiceAccount widgets-system/runner',
    `ClusterRole ${ROLE}`,
    `ClusterRoleBinding ${ROLE}`,
    'Deployment widgets-system/widgets',
  ]);
  expect(ofKind(rendering, 'ClusterRole')[0]?.rules).toMatchObject([READ_PODS, { resources: ['namespaces'] }]);
});

test('installNamespace outranks the suggested namespace', async () => {
  const parts = { annotations: { 'operatorframework.io/suggested-namespace': 'suggested' } };
  expect((await renderOperator(parts)).namespace).toBe('suggested');
  expect((await renderOperator(parts, {}, 'chosen')).namespace).toBe('chosen');
});

test("the Pod template gets the operator's annotations, properties and namespaces", async () => {
  const rendering = await renderOperator({
    annotations: { note: '{{ literal }}', 'olm.properties': '[{"type":"a"}]', 'olm.targetNamespaces': 'stale' },
    files: { 'metadata/properties.yaml': 'properties: [{type: b, value: 1}]' },
  });
  expect(templateOf(rendering, 'metadata', 'annotations')).toEqual({
    note: '{{ literal }}',
    'olm.properties': '[{"type":"a"},{"type":"b","value":1}]',
    'olm.operatorNamespace': 'widgets-system',
    'olm.targetNamespaces': '',
  });
});

test('unknown fields pass through', async () => {
  const rendering = await renderOperator({ deployments: [deployment('widgets', { futureField: 2n ** 60n })] });
  expect(templateOf(rendering, 'spec', 'futureField')).toBe(2n ** 60n);
  expect(ofKind(rendering, 'CustomResourceDefinition')).toEqual([WIDGET_CRD]);
});

test('no object is emitted twice', async () => {
  const entry = { serviceAccountName: 'manager', rules: [READ_PODS] };
  const account = {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'manager' },
    imagePullSecrets: [{ name: 'pull' }],
  };
  const rendering = await renderOperator({
    install: { permissions: [entry, entry], clusterPermissions: [entry] },
    spec: { webhookdefinitions: [webhook('Validating')] },
    objects: [account, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'widgets-service' } }],
  });
  expect(ofKind(rendering, 'ServiceAccount')).toMatchObject([account]);
  expect(ofKind(rendering, 'ClusterRole')).toMatchObject([{ rules: { length: 2 } }]);
  expect(ofKind(rendering, 'Service')).toMatchObject([{ spec: { selector: { app: 'widgets' } } }]);
  expect(rendering.warnings).toEqual([expect.stringContaining('Service widgets-system/widgets-service is replaced')]);
});

test('bundled objects of namespaced kinds move to the install namespace', async () => {
  const objects = ['VerticalPodAutoscaler', 'PriorityClass'].map((kind) => ({
    apiVersion: 'x/v1',
    kind,
    metadata: { name: 'x' },
  }));
  const rendering = await renderOperator({ objects }, {}, 'own');
  expect(objects.map(({ kind }) => ofKind(rendering, kind)[0]?.metadata.namespace)).toEqual(['own', undefined]);
});

describe('install modes', () => {
  const [ALL, OWN, SINGLE, MULTI] = ['AllNamespaces', 'OwnNamespace', 'SingleNamespace', 'MultiNamespace'] as const;

  test.each([
    { modes: [OWN, ALL], watchNamespace: undefined, targets: [] },
    { modes: [OWN, SINGLE], watchNamespace: null, targets: ['own'] },
    { modes: [OWN, ALL], watchNamespace: 'own', targets: ['own'] },
    { modes: [SINGLE], watchNamespace: 'a', targets: ['a'] },
    { modes: [MULTI], watchNamespace: 'b, a,b', targets: ['a', 'b'] },
    { modes: [MULTI, OWN], watchNamespace: 'own,a', targets: ['a', 'own'] },
  ])('$modes with $watchNamespace watches $targets', async ({ modes, watchNamespace, targets }) => {
    const spec = { webhookdefinitions: [webhook('Validating')] };
    const rendering = await renderOperator({ modes, spec }, { watchNamespace }, 'own');
    expect(templateOf(rendering, 'metadata', 'annotations', 'olm.targetNamespaces')).toBe(targets.join());
    expect(ofKind(rendering, 'Role')).toMatchObject(
      targets.map((namespace) => ({ metadata: { name: ROLE, namespace }, rules: [READ_PODS] })),
    );
    expect(ofKind(rendering, 'RoleBinding')).toMatchObject(
      targets.map((namespace) => ({ metadata: { namespace }, subjects: [{ namespace: 'own' }] })),
    );
    const [configuration] = ofKind(rendering, 'ValidatingWebhookConfiguration');
    expect(fieldAt(configuration, 'webhooks', 0, 'namespaceSelector', 'matchExpressions', 0, 'values') ?? []).toEqual(
      targets,
    );
  });

  test.each([
    { modes: [SINGLE, MULTI], watchNamespace: '', says: 'is required, as .*: SingleNamespace, MultiNamespace' },
    { modes: [ALL], watchNamespace: 'a', says: 'needs SingleNamespace, but .*: AllNamespaces' },
    { modes: [SINGLE], watchNamespace: 'own', says: 'needs OwnNamespace' },
    { modes: [OWN, SINGLE], watchNamespace: 'a,b', says: 'needs MultiNamespace' },
  ])('$modes refuses "$watchNamespace"', async ({ modes, watchNamespace, says }) => {
    await expect(renderOperator({ modes }, { watchNamespace }, 'own')).rejects.toThrow(new RegExp(says));
  });
});

describe('deploymentConfig', () => {
  const affinity = { nodeAffinity: { a: 1 }, podAffinity: { b: 1 } };
  const main = {
    name: 'main',
    env: [
      { name: 'A', value: '1' },
      { name: 'B', value: '$(A)' },
    ],
    envFrom: [{ prefix: 'a' }],
    resources: { limits: { cpu: 1 } },
  };
  const pod = {
    containers: [main],
    initContainers: [{ name: 'init' }],
    tolerations: [{ key: 'a' }],
    nodeSelector: { a: '1' },
    affinity,
  };
  const parts = { annotations: { note: 'bundle' }, deployments: [deployment('widgets', pod)] };

  test('replaces, appends and adds', async () => {
    const deploymentConfig = {
      env: [
        { name: 'C', value: '3' },
        { name: 'A', value: '2' },
      ],
      envFrom: [{ prefix: 'a' }, { prefix: 'b' }],
      volumes: [{ name: 'data', emptyDir: {} }],
      volumeMounts: [{ name: 'data', mountPath: '/data' }],
      resources: { requests: { memory: '1Gi' } },
      tolerations: [{ key: 'b' }, { key: 'a' }],
      nodeSelector: { b: '2' },
      annotations: { note: 'config', team: 'shop' },
    };
    const { envFrom, volumes, volumeMounts, resources, nodeSelector, annotations } = deploymentConfig;
    const rendering = await renderOperator(parts, { deploymentConfig });
    const env = [
      { name: 'A', value: '2' },
      { name: 'B', value: '$(A)' },
      { name: 'C', value: '3' },
    ];
    expect(templateOf(rendering, 'spec')).toEqual({
      serviceAccountName: 'manager',
      containers: [{ name: 'main', env, envFrom, volumeMounts, resources }],
      initContainers: [{ name: 'init' }],
      tolerations: [{ key: 'a' }, { key: 'b' }],
      ...{ volumes, nodeSelector, affinity },
    });
    expect(templateOf(rendering, 'metadata', 'annotations')).toMatchObject({ note: 'bundle', team: 'shop' });
    expect(ofKind(rendering, 'Deployment')[0]?.metadata.annotations).toEqual(annotations);
  });

  test.each([
    { given: {}, want: undefined },
    { given: { nodeAffinity: {} }, want: { podAffinity: { b: 1 } } },
    { given: { nodeAffinity: {}, podAffinity: {} }, want: undefined },
    { given: { nodeAffinity: { c: 1 } }, want: { nodeAffinity: { c: 1 }, podAffinity: { b: 1 } } },
  ])('affinity $given gives $want', async ({ given, want }) => {
    const rendering = await renderOperator(parts, { deploymentConfig: { affinity: given } });
    expect(templateOf(rendering, 'spec', 'affinity')).toEqual(want);
  });
});

describe('the stored content', () => {
  test('holds the original files, and a conversion that leaves keys to cert-manager', async () => {
    const files = operatorFiles({ spec: { webhookdefinitions: [webhook('Validating')] }, files: { 'tests/a': '' } });
    const content = await registryFormat.unpack(files, CONTEXT);
    expect(content.get('original/manifests/csv.yaml')).toEqual(files.get('manifests/csv.yaml'));
    expect(content.has('original/tests/a')).toBe(false);
    const kinds = parseYaml('conversion', content.get(REGISTRY_LAYOUT.conversion) ?? '').map((object) =>
      fieldAt(object, 'kind'),
    );
    expect(kinds).toContain('Certificate');
    expect(kinds).not.toContain('Secret');
  });

  test('holds the reason where default settings cannot work', async () => {
    const content = await registryFormat.unpack(operatorFiles({ modes: ['SingleNamespace'] }), CONTEXT);
    expect(content.has(REGISTRY_LAYOUT.conversion)).toBe(false);
    expect(String(content.get(REGISTRY_LAYOUT.reason))).toContain('config.watchNamespace is required');
  });
});
