import { PLAIN_PROVISIONER } from '@rukpak/api';
import { fieldAt, parseYaml, toYaml } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { operatorBundle } from './registry-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: ['plain', 'registry'] });
const INSTALL = ['spec', 'install', 'spec'];
const SPEC = [...INSTALL, 'deployments', 0, 'spec'];
const CONTAINER = [...SPEC, 'template', 'spec', 'containers', 0];

/** An operator with fields in the wrong places, and beside them some that are right. */
function strayOperator(name: string): Record<string, string> {
  const files = operatorBundle(name);
  const add = (file: string, path: (string | number)[], fields: object): void => {
    const [object] = parseYaml(file, Buffer.from(files[file] ?? ''));
    Object.assign(fieldAt(object, ...path) as object, fields);
    files[file] = toYaml(object);
  };
  add('manifests/csv.yaml', SPEC, { serviceAccountName: name, minReadySeconds: 1 });
  add('manifests/csv.yaml', CONTAINER, {
    terminationGracePeriodSeconds: 10,
    resources: { limits: { cpu: '1' }, cpu: 1 },
  });
  add('manifests/csv.yaml', [...INSTALL, 'permissions', 0, 'rules', 0], { namespaces: ['a'] });
  add('manifests/crd.yaml', ['spec'], { version: 'v1' });
  const spec = { ports: [{ port: 80, scheme: 'http' }] };
  return {
    ...files,
    'manifests/service.yaml': toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name }, spec }),
  };
}

test.each([
  { name: 'native', spec: {} },
  { name: 'converted', spec: { provisionerClassName: PLAIN_PROVISIONER } },
])('the stray fields of a $name operator are dropped, with a warning', async ({ name, spec }) => {
  await env.deploy(name, 'registry', env.serve(strayOperator(name)), spec);
  await env.installed(name, { timeoutMs: 30_000 });

  const deployment = await env.get({ apiVersion: 'apps/v1', kind: 'Deployment', namespace: `${name}-system`, name });
  expect(deployment?.spec).toMatchObject({
    minReadySeconds: 1,
    template: { spec: { containers: [{ resources: { limits: { cpu: '1' } } }] } },
  });
  const warning = async () =>
    (await new Scenario(env, name).events()).filter((event) => event.startsWith('ManifestWarning')).join();
  await expect.poll(warning).toContain('spec.template.spec.containers[0].terminationGracePeriodSeconds');
  for (const path of ['spec.serviceAccountName', 'resources.cpu', 'spec.version', 'spec.ports[0].scheme'])
    expect(await warning()).toContain(path);
});

test("a stray field in the user's own deploymentConfig is still refused", async () => {
  const config = { deploymentConfig: { tolerations: [{ key: 'a', operater: 'Exists' }] } };
  await env.deploy('configured', 'registry', env.serve(operatorBundle('configured')), { config });
  const conditions = async () =>
    JSON.stringify((await new Scenario(env, 'configured').deployment()).status?.conditions ?? []);
  await expect.poll(conditions).toContain('operater');
});
