import { fieldAt, recordsAt } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { deployment, ofKind, renderOperator, webhook } from './fixtures/operator.js';

const API = { group: 'metrics.example.com', version: 'v1', deploymentName: 'widgets', containerPort: 8443 };
const SERVING_PATH = '/tmp/k8s-webhook-server/serving-certs';
const oldMount = { name: 'old', mountPath: SERVING_PATH };
const pod = {
  volumes: [{ name: 'old' }, { name: 'data' }],
  containers: [{ name: 'main', volumeMounts: [oldMount] }],
  initContainers: [{ name: 'init', volumeMounts: [oldMount] }],
};
const parts = {
  deployments: [deployment('widgets', pod)],
  spec: {
    webhookdefinitions: [
      webhook('Validating', { webhookPath: '/validate', reinvocationPolicy: 'Never' }),
      webhook('Mutating', { targetPort: 'https', reinvocationPolicy: 'IfNeeded' }),
      webhook('Conversion'),
    ],
    apiservicedefinitions: { owned: ['Gauge', 'Counter'].map((kind) => ({ ...API, kind })) },
  },
};
const CALLERS = [
  'ValidatingWebhookConfiguration',
  'MutatingWebhookConfiguration',
  'CustomResourceDefinition',
  'APIService',
];
const service = { namespace: 'widgets-system', name: 'widgets-service' };

test('each webhook reaches its own target through one Service', async () => {
  const rendering = await renderOperator(parts);
  const [validating, mutating, crd] = CALLERS.map((kind) => ofKind(rendering, kind)[0]);
  expect(fieldAt(ofKind(rendering, 'Service')[0], 'spec', 'ports')).toEqual([
    { name: '443', port: 443, targetPort: 443 },
    { name: '444', port: 444, targetPort: 'https' },
    { name: '8443', port: 8443, targetPort: 8443 },
  ]);
  expect(validating?.metadata).toEqual({ name: 'validating.example.com' });
  expect(validating?.webhooks).toEqual([
    {
      name: 'validating.example.com',
      clientConfig: { service: { ...service, port: 443, path: '/validate' } },
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    },
  ]);
  expect(mutating?.webhooks).toMatchObject([
    { clientConfig: { service: { port: 444 } }, reinvocationPolicy: 'IfNeeded' },
  ]);
  expect(fieldAt(crd, 'spec', 'conversion')).toEqual({
    strategy: 'Webhook',
    webhook: { clientConfig: { service: { ...service, port: 443, path: '/' } }, conversionReviewVersions: ['v1'] },
  });
});

test('the kinds of an owned API share one APIService, whose server may check its callers', async () => {
  const rendering = await renderOperator(parts);
  expect(ofKind(rendering, 'APIService')).toMatchObject([
    { metadata: { name: 'v1.metrics.example.com' }, spec: { service: { ...service, port: 8443 } } },
  ]);
  const subjects = [{ kind: 'ServiceAccount', name: 'manager', namespace: 'widgets-system' }];
  expect(ofKind(rendering, 'ClusterRoleBinding').at(-1)).toMatchObject({
    roleRef: { name: 'system:auth-delegator' },
    subjects,
  });
  expect(ofKind(rendering, 'RoleBinding')).toMatchObject([
    {
      metadata: { namespace: 'kube-system' },
      roleRef: { name: 'extension-apiserver-authentication-reader' },
      subjects,
    },
  ]);
});

test("the certificate takes the place of the bundle's own volume, unless the provider is none", async () => {
  const podOf = async (certificateProvider: string) =>
    fieldAt(ofKind(await renderOperator(parts, { certificateProvider }), 'Deployment')[0], 'spec', 'template', 'spec');
  expect(await podOf('none')).toMatchObject(pod);
  const secretName = 'widgets-service-cert';
  expect(await podOf('builtin')).toMatchObject({
    volumes: [
      { name: 'data' },
      { name: 'webhook-cert', secret: { secretName, items: [{ path: 'tls.crt' }, { path: 'tls.key' }] } },
      {
        name: 'apiservice-cert',
        secret: { secretName, items: [{ path: 'apiserver.crt' }, { path: 'apiserver.key' }] },
      },
    ],
    containers: [{ volumeMounts: [{ name: 'webhook-cert', mountPath: SERVING_PATH }, { name: 'apiservice-cert' }] }],
    initContainers: [{ volumeMounts: [] }],
  });
});

test.each([
  { provider: 'builtin', kinds: ['Secret'], callers: {}, onService: {} },
  {
    provider: 'cert-manager',
    kinds: ['Issuer', 'Certificate'],
    callers: { 'cert-manager.io/inject-ca-from': 'widgets-system/widgets-service-cert' },
    onService: {},
  },
  {
    provider: 'openshift',
    kinds: [],
    callers: { 'service.beta.openshift.io/inject-cabundle': 'true' },
    onService: { 'service.beta.openshift.io/serving-cert-secret-name': 'widgets-service-cert' },
  },
])('$provider adds $kinds and its own annotations', async ({ provider, kinds, callers, onService }) => {
  const rendering = await renderOperator(parts, { certificateProvider: provider });
  const annotationsOf = (kind: string) => ofKind(rendering, kind)[0]?.metadata.annotations ?? {};
  expect(['Secret', 'Issuer', 'Certificate'].filter((kind) => ofKind(rendering, kind).length > 0)).toEqual(kinds);
  expect(CALLERS.map(annotationsOf)).toEqual(CALLERS.map(() => callers));
  expect(annotationsOf('Service')).toEqual(onService);
});

test('any Deployment name gives a valid Service and common name, and any ports a valid set', async () => {
  const name = fc.tuple(fc.constantFrom('a', '1', 'a.b'), fc.nat(70)).map(([start, more]) => start + 'c'.repeat(more));
  const port = fc.constantFrom(undefined, 443, 444, 65_535);
  const endpoints = fc.array(fc.record({ containerPort: port, targetPort: port }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(name, endpoints, async (deploymentName, wanted) => {
      const webhookdefinitions = wanted.map((ports, n) =>
        webhook('Validating', { ...ports, deploymentName, generateName: `w${n}` }),
      );
      const rendering = await renderOperator(
        { deployments: [deployment(deploymentName)], spec: { webhookdefinitions } },
        { certificateProvider: 'cert-manager' },
      );
      const [made] = ofKind(rendering, 'Service');
      expect(made?.metadata.name).toMatch(/^[a-z][-a-z\d]{0,62}$/);
      expect(fieldAt(ofKind(rendering, 'Certificate')[0], 'spec', 'commonName')).toMatch(/^.{1,64}$/);
      const reached = ofKind(rendering, 'ValidatingWebhookConfiguration').map((configuration) => {
        const called = fieldAt(configuration, 'webhooks', 0, 'clientConfig', 'service', 'port');
        return recordsAt(made, 'spec', 'ports').flatMap((entry) => (entry.port === called ? [entry.targetPort] : []));
      });
      expect(reached).toEqual(wanted.map(({ containerPort, targetPort }) => [targetPort ?? containerPort ?? 443]));
    }),
    { seed: 1, numRuns: 100 },
  );
});
