import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { refOf, type KubeObject } from '@rukpak/kube';
import { describe, expect, test } from 'vitest';

import { cliOf } from './cli-fixtures.js';
import { chart, configMapOf, crdOf } from './helm-fixtures.js';
import { claim, configMap, manifestFiles, secret, widget, widgetCrd, withMeta, workload } from './object-fixtures.js';
import { admissionWebhook, operatorBundle } from './registry-fixtures.js';
import { useCluster } from './support/index.js';

const env = useCluster();
const { ok, refused, directory } = cliOf(env);

const plain = (objects: KubeObject[]) => directory(manifestFiles(objects));
const install = async (name: string, objects: KubeObject[]) => ok(['run', name, await plain(objects), '-n', name]);

/** The output of a diff that must find a difference. */
async function differences(...args: string[]) {
  const { code, stdout, stderr } = await env.rukpakctl(['diff', ...args]);
  expect(code, stderr).toBe(1);
  return { text: stdout, stderr, titles: stdout.match(/(?<=^# ).*/gm) };
}

describe.concurrent('diff', () => {
  test('shows creations, updates, prunes and what is kept, masks Secrets and writes nothing', async () => {
    const [before, after] = ['first-password', 'second-password'];
    const first = [
      secret('shop', 'login', { password: before, user: 'somebody' }),
      workload('shop', 'api'),
      configMap('shop', 'old'),
      secret('shop', 'old', { token: before }),
      claim('shop', 'data'),
    ];
    await install('shop', first);
    const { text, titles } = await differences(
      'shop',
      await plain([
        secret('shop', 'login', { password: after, user: 'somebody' }),
        workload('shop', 'api', { container: { image: 'app:2' }, spec: { strategy: { type: 'Recreate' } } }),
        configMap('shop', 'new', { page: '\x1b[2J' }),
      ]),
    );
    expect(titles?.sort()).toEqual([
      'create ConfigMap shop/new',
      'delete ConfigMap shop/old',
      'delete Secret shop/old',
      'keep PersistentVolumeClaim shop/data: it holds data',
      'update Deployment shop/api',
      'update Secret shop/login',
    ]);
    expect(text).toMatch(/^- +image: "?app:1"?\n\+ +image: "?app:2/m);
    expect(text).toMatch(/^\+ +type: Recreate/m);
    expect(text).toContain('-  password: "*** (before)"\n+  password: "*** (after)"\n   user: "***"');
    for (const hidden of [before, after, btoa(before), btoa(after), '\x1b']) expect(text).not.toContain(hidden);
    expect(await ok(['diff', 'shop', await plain(first)])).toBe('');
    expect(await env.get(refOf(configMap('shop', 'new')))).toBeUndefined();
  });

  test('shows drift, but not in ignored fields', async () => {
    const objects = [configMap('drift', 'page', { kept: 'a', free: 'a' })];
    const spec = { installNamespace: 'drift', ignoreDifferences: [{ jsonPointers: ['/data/free'] }] };
    await env.deploy('drift', 'plain', env.serve(manifestFiles(objects)), spec);
    await env.installed('drift');
    await ok(['suspend', 'drift', '--wait']);
    await env.kubectl('-n', 'drift', 'patch', 'configmap', 'page', '-p', '{"data":{"kept":"b","free":"b"}}');
    const { text } = await differences('drift', await plain(objects), '-o', 'json');
    const diff = expect.stringMatching(/ {3}free: b\n- {2}kept: b\n\+ {2}kept: a/);
    expect(JSON.parse(text)).toMatchObject({ changes: [{ action: 'update', kind: 'ConfigMap', name: 'page', diff }] });
  });

  test('previews resources whose CRD is new or changes with them', async () => {
    const version = (field: string) => [
      widgetCrd('kinds', {
        v1: { type: 'object', properties: { size: { type: 'integer' }, [field]: { type: 'integer' } } },
      }),
      widget('kinds', 'one', { [field]: 1 }),
    ];
    expect((await differences('kinds', await plain(version('size')))).text).toMatch(/\n2 to create\n$/);
    await install('kinds', version('size'));
    expect((await differences('kinds', await plain(version('weight')))).text).toMatch(/\n2 to update\n$/);
  });

  test('an immutable field fails, or shows a replacement that it does not make', async () => {
    await install('fixed', [workload('fixed', 'api')]);
    const renamed = workload('fixed', 'api', { app: 'renamed' });
    const uid = (await env.get(refOf(renamed)))?.metadata.uid;
    expect(await refused(['diff', 'fixed', await plain([renamed])], 2)).toMatch(/immutable.*core.rukpak.io\/recreate/);
    const allowed = withMeta(renamed, { annotations: { 'core.rukpak.io/recreate': 'true' } });
    expect((await differences('fixed', await plain([allowed]))).titles).toEqual(['replace Deployment fixed/api']);
    expect((await env.get(refOf(renamed)))?.metadata.uid).toBe(uid);
  });

  test("a chart's random values are no difference; new values are, and its hooks are named", async () => {
    const page = configMapOf('page', { token: 'randAlphaNum 8', size: '.Values.size', from: '.Values.from' });
    const hook = configMapOf('backup', {}, { 'helm.sh/hook': 'pre-upgrade' });
    const instance = 'apiVersion: charts.test/v1\nkind: Gadget\nmetadata: {name: one}\n';
    const bundle = await directory(chart({ page, hook, instance }, { 'crds/gadget.yaml': crdOf('Gadget') }));
    const cwd = await directory({
      'config.yaml': 'valuesFrom: [{kind: Secret, name: web}]',
      'large.yaml': 'size: large',
    });
    await env.client.create(secret(SYSTEM_NAMESPACE, 'web', { 'values.yaml': 'from: cluster' }));
    const first = ['web', bundle, '-n', 'web', '--config', `${cwd}/config.yaml`];
    expect((await differences(...first)).text).toMatch(/\+ {2}from: cluster\n[^]*\n4 to create\n$/);
    await ok(['run', ...first]);
    expect(await ok(['diff', 'web', bundle])).toBe('');

    const { text, titles, stderr } = await differences('web', bundle, '-f', `${cwd}/large.yaml`);
    expect(titles).toEqual(['update ConfigMap web/page']);
    expect(text).toContain('+  size: large');
    expect(stderr).toContain('the pre-upgrade hook ConfigMap web/backup would run');
  });

  test("an operator's certificates are no difference", async () => {
    const files = operatorBundle('guard', { spec: { webhookdefinitions: [admissionWebhook('guard')] } });
    await ok(['run', 'guard', await directory(files)]);
    expect(await ok(['diff', 'guard', await directory({ ...files, 'README.md': 'Renders again.' })])).toBe('');
  });

  test('every failure exits with 2', async () => {
    const taken = await env.client.create(configMap('default', 'taken'));
    const bundle = await plain([configMap('default', taken.metadata.name)]);
    expect(await refused(['diff', 'taker', bundle], 2)).toContain('set spec.adopt');
    expect((await differences('taker', bundle, '--adopt')).titles).toEqual(['update ConfigMap default/taken']);
    expect(await refused(['diff', 'taker', `${bundle}/absent`], 2)).toContain('no such file or directory');
    expect(await refused(['diff', 'taker', bundle, '--mistyped'], 2)).toContain('unknown option');
  });
});

test.concurrent.each([
  { fault: 'an unknown field', object: workload('new', 'api', { spec: { replica: 1 } }), says: 'replica' },
  { fault: 'a bad value', object: workload('new', 'api', { spec: { replicas: -1 } }), says: 'spec.replicas: Invalid' },
  { fault: 'an unserved kind', object: widget('unserved', 'one'), says: 'no matches for kind "Widget"' },
])('only validate --server finds $fault, even in a namespace that does not exist yet', async ({ object, says }) => {
  const bundle = await plain([object]);
  await ok(['validate', bundle]);
  expect(await env.rukpakctl(['validate', bundle, '--server'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(says),
  });
});
