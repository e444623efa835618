import { BUNDLE, BUNDLE_DEPLOYMENT, SYSTEM_NAMESPACE } from '@rukpak/api';
import { CRD, connect, fieldAt, keyOf, refOf } from '@rukpak/kube';
import { buildKustomization, PROVISIONER_IDS, PROVISIONER_NAMES, shippedPath } from '@rukpak/local-cluster';
import { expect, test } from 'vitest';

import { useCluster, waitFor } from './support/index.js';

const env = useCluster({ provisioners: [], bare: true });

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const deploy = (path: string) => shippedPath('deploy', path);
const objectsOf = (path: string) => buildKustomization(env.tools.kubectl, deploy(path));

async function enforceRestricted(namespace: string) {
  const labels = ['enforce', 'warn'].map((mode) => `pod-security.kubernetes.io/${mode}=restricted`);
  await env.kubectl('label', 'namespace', namespace, ...labels);
}

function available(namespace: string, name: string) {
  const replicas = async () =>
    fieldAt(await env.get({ ...DEPLOYMENT, namespace, name }), 'status', 'availableReplicas');
  return expect.poll(replicas).toBe(2);
}

test('the base applies to an empty cluster', async () => {
  await env.kubectl('apply', '--warnings-as-errors', '-k', deploy('base'));
  await env.kubectl('wait', '--for=condition=Established', 'crd', '--all');
  await enforceRestricted(SYSTEM_NAMESPACE);
  const runAsRoot = () =>
    env.kubectl('run', 'root', '--image=app', '-n', SYSTEM_NAMESPACE, '--dry-run=server').catch(String);
  await expect.poll(runAsRoot).toContain('violates PodSecurity');
});

test.each(PROVISIONER_NAMES)(
  'the %s provisioner applies alone, and its Pods pass the restricted level',
  async (name) => {
    await env.kubectl('apply', '--warnings-as-errors', '-k', deploy(`provisioners/${name}`));
    await available(SYSTEM_NAMESPACE, `${name}-provisioner`);

    const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', namespace: SYSTEM_NAMESPACE };
    await expect
      .poll(() => env.get({ ...budget, name: `${name}-provisioner` }))
      .toMatchObject({ status: { expectedPods: 2, disruptionsAllowed: 1 } });
  },
);

test('deleting one provisioner leaves the CRDs, the other three and what it installed', async () => {
  await env.start('plain');
  await env.kubectl('apply', '-k', shippedPath('examples', 'plain'));
  const { status } = await env.installed('hello-plain');
  await env.stopProvisioner('plain');

  const leaving = new Set((await objectsOf('provisioners/plain')).map((object) => keyOf(refOf(object))));
  const staying = [
    ...(await objectsOf('default')).map(refOf).filter((ref) => !leaving.has(keyOf(ref))),
    { ...BUNDLE_DEPLOYMENT, name: 'hello-plain' },
    { ...BUNDLE, name: String(status?.activeBundle) },
    { ...DEPLOYMENT, namespace: 'hello-plain', name: 'hello' },
    { apiVersion: 'v1', kind: 'Service', namespace: 'hello-plain', name: 'hello' },
    { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'hello-plain', name: 'hello' },
  ];
  const liveUids = async () =>
    (await Promise.all(staying.map((ref) => env.get(ref)))).map(
      (live) => !live?.metadata.deletionTimestamp && live?.metadata.uid,
    );
  const before = await liveUids();
  expect(before.every(Boolean)).toBe(true);
  expect(staying.filter(({ kind }) => kind === CRD.kind)).toHaveLength(3);

  await env.kubectl('delete', '--cascade=foreground', '-k', deploy('provisioners/plain'));
  expect(await liveUids()).toEqual(before);
  expect(await env.get({ ...DEPLOYMENT, namespace: SYSTEM_NAMESPACE, name: 'plain-provisioner' })).toBeUndefined();
});

test('an overlay moves everything to its namespace, and the isolation policy follows', async () => {
  const objects = await objectsOf('overlays/custom-namespace');
  expect(JSON.stringify(objects.filter(({ kind }) => kind !== CRD.kind))).not.toContain(SYSTEM_NAMESPACE);
  expect(objects.flatMap((object) => fieldAt(object, 'spec', 'dnsNames') ?? [])).toContain('core.platform.svc');

  const needsAnOperator = /^(cert-manager\.io|monitoring\.coreos\.com)\//;
  for (const object of objects.filter(({ apiVersion }) => !needsAnOperator.test(apiVersion))) {
    await env.client.apply(object, { fieldManager: 'overlay' });
    if (object.kind === 'Namespace') await enforceRestricted('platform');
  }
  await available('platform', 'helm-provisioner');

  const client = connect(await env.serviceAccount(PROVISIONER_IDS.helm, { namespace: 'platform' }));
  const source = { type: 'upload', upload: {} };
  await env.deploy('own', 'helm', source);
  await env.deploy('foreign', 'plain', source);
  const write = (name: string) =>
    client.patch({ ...BUNDLE_DEPLOYMENT, name }, { status: { activeBundle: 'x' } }, { subresource: 'status' });
  await expect(write('own')).resolves.toBeDefined();
  const refusal = await waitFor('the policy to apply', () => write('foreign').then(() => undefined, String));
  expect(refusal).toContain('may not write the status');
  await client.close();
});
