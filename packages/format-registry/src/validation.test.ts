import { InvalidInput } from '@rukpak/core';
import { expect, test } from 'vitest';

import { parseConfig } from './config.js';
import { CONTEXT, deployment, operatorFiles, webhook, WIDGET_CRD, type OperatorParts } from './fixtures/operator.js';
import { registryFormat } from './format.js';

const hooks = (...webhookdefinitions: unknown[]): OperatorParts => ({ spec: { webhookdefinitions } });
const apis = (...owned: object[]): OperatorParts => ({
  spec: { apiservicedefinitions: { owned: owned.map((api) => ({ group: 'a.io', version: 'v1', ...api })) } },
});
const intercepting = (group: string, resource: string) =>
  hooks(webhook('Mutating', { rules: [{ apiGroups: [group], resources: [resource] }] }));
const secondCsv = {
  apiVersion: 'operators.coreos.com/v1alpha1',
  kind: 'ClusterServiceVersion',
  metadata: { name: 'b' },
};

test.each<[string, OperatorParts]>([
  ['exactly one ClusterServiceVersion, found none', { files: { 'manifests/csv.yaml': '' } }],
  ['found manifests/csv.yaml:1 and manifests/objects.yaml:', { objects: [secondCsv] }],
  ['gives no package name', { files: { 'metadata/annotations.yaml': 'annotations: {}' } }],
  ['metadata/annotations.yaml:2: ', { files: { 'metadata/annotations.yaml': 'a: 1\nb: [' } }],
  ['"properties" must be a list', { files: { 'metadata/properties.yaml': 'properties: 1' } }],
  [
    'must be a JSON list',
    { annotations: { 'olm.properties': '{' }, files: { 'metadata/properties.yaml': 'properties: [{}]' } },
  ],
  ['ClusterServiceVersion.spec.install.spec.deployments[0].spec: expected object', { deployments: [{ name: 'a' }] }],
  ['deployment "a" is defined more than once', { deployments: [deployment('a'), deployment('a')] }],
  ['deployment name "A" is not a DNS subdomain', { deployments: [deployment('A')] }],
  [
    'would share the serving certificate',
    {
      deployments: [deployment('a.b'), deployment('a-b')],
      ...apis({ deploymentName: 'a.b' }, { deploymentName: 'a-b', version: 'v2' }),
    },
  ],
  ['owned CRD "widgets.example.com" is not in', { files: { 'manifests/objects.yaml': '' } }],
  ['names the deployment "other"', hooks(webhook('Validating', { deploymentName: 'other' }))],
  ['unknown type "Audit"', hooks(webhook('Validating', { type: 'Audit' }))],
  ['generateName of webhook "a-" is not', hooks(webhook('Validating', { generateName: 'a-' }))],
  ['"validating.example.com" is defined more than once', hooks(webhook('Validating'), webhook('Validating'))],
  ['may not intercept the API group "*"', intercepting('*', 'pods')],
  ['may not intercept the API group "olm.operatorframework.io"', intercepting('olm.operatorframework.io', 'a')],
  [
    'may not intercept "MutatingWebhookConfiguration"',
    intercepting('admissionregistration.k8s.io', 'MutatingWebhookConfiguration'),
  ],
  [
    'AllNamespaces install mode and no other',
    { modes: ['AllNamespaces', 'OwnNamespace'], ...hooks(webhook('Conversion')) },
  ],
  ['which the bundle does not own', hooks(webhook('Conversion', { conversionCRDs: ['other'] }))],
  [
    'named by conversion webhooks more than once',
    hooks(webhook('Conversion'), webhook('Conversion', { generateName: 'b' })),
  ],
  [
    'preserveUnknownFields must be false',
    {
      ...hooks(webhook('Conversion')),
      files: { 'manifests/objects.yaml': JSON.stringify({ ...WIDGET_CRD, spec: { preserveUnknownFields: true } }) },
    },
  ],
  ['APIService "v1.a.io" names the deployment ""', apis({})],
  [
    'more than one deployment or port',
    apis({ deploymentName: 'widgets' }, { deploymentName: 'widgets', containerPort: 1 }),
  ],
])('refused at unpack: %s', async (says, parts) => {
  const unpacking = registryFormat.unpack(operatorFiles(parts), CONTEXT);
  await expect(unpacking).rejects.toThrow(says);
  await expect(unpacking).rejects.toBeInstanceOf(InvalidInput);
});

test('all problems are reported together', async () => {
  const objects = ['Pod', 'Job'].map((kind) => ({ apiVersion: 'v1', kind, metadata: { name: 'x' } }));
  const files = new Map(operatorFiles({ objects, deployments: [deployment('A')], ...hooks(webhook('Validating')) }));
  files.delete('metadata/annotations.yaml');
  await expect(registryFormat.unpack(files, CONTEXT)).rejects.toThrow(
    /annotations.yaml is missing.*name "A".*deployment "widgets".*Name: x, Kind: Pod \(manifests\/objects.yaml:\d+\).*Kind: Job/,
  );
});

test.each([
  [{ watchNamespaces: 'a' }, 'config: unknown key "watchNamespaces" (known keys: watchNamespace, '],
  [{ watchNamespace: ['a'] }, 'config.watchNamespace: expected string'],
  [{ watchNamespace: 'a,,B' }, 'config.watchNamespace: expected namespace names'],
  [{ certificateProvider: 'vault' }, 'config.certificateProvider: Invalid option: expected one of "builtin"'],
  [{ deploymentConfig: { toleration: [] } }, 'config.deploymentConfig: unknown key "toleration"'],
  [
    { deploymentConfig: { env: [{ name: 'PIN', value: 8642 }] } },
    'config.deploymentConfig.env[0].value: expected string',
  ],
  [{ deploymentConfig: { resources: { limit: {} } } }, 'config.deploymentConfig.resources: unknown key "limit"'],
])('config %j is refused', (config, says) => {
  expect(() => parseConfig(config)).toThrow(says);
  expect(() => parseConfig(config)).not.toThrow('8642');
});
