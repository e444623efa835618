import { randomBytes } from 'node:crypto';

import { BUNDLE, BUNDLE_DEPLOYMENT, MAX_MESSAGE_BYTES, PLAIN_PROVISIONER, findCondition } from '@rukpak/api';
import { refOf, toYaml } from '@rukpak/kube';
import { describe, test } from 'vitest';

import { configMap, manifestFiles, widget, widgetCrd } from './object-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

const env = useCluster({
  provisioners: ['plain'],
  args: ['--max-objects=600', '--max-files=700', '--max-stored-size=3Mi'],
});

describe.concurrent('admission', () => {
  const http = { url: 'http://127.0.0.1:1/bundle.tgz' };
  const git = (ref, directory?) => ({ type: 'git', git: { repository: 'http://127.0.0.1:1/repo', ref, directory } });
  const bundle = (name, source = { type: 'http', http }, provisionerClassName = 'nobody') => ({
    ...BUNDLE,
    metadata: { name },
    spec: { provisionerClassName, source },
  });
  const deployment = (name, spec = bundle(name).spec, provisionerClassName = 'nobody') => ({
    ...BUNDLE_DEPLOYMENT,
    metadata: { name },
    spec: { provisionerClassName, template: { spec } },
  });
  const admit = (object) => env.client.create(object, { dryRun: true });

  test.for([
    ['no source', { type: 'other' }, 'oneOf'],
    ['two sources', { type: 'http', http, upload: {} }, 'oneOf'],
    ['type git without git', { type: 'git', http }, 'bundle.spec.source.git must be set for source type "git"'],
    [
      'type image without image',
      { type: 'image', http },
      'bundle.spec.source.image must be set for source type "image"',
    ],
    ['no ConfigMaps', { type: 'configMaps', configMaps: [] }, 'bundle.spec.source.configmaps must be set'],
    ['no git ref', git({}), 'oneOf'],
    ['two git refs', git({ branch: 'a', tag: 'b' }), 'oneOf'],
    ['a git directory outside', git({ tag: 'a' }, '../up'), '"../"'],
    ['a git directory that climbs out later', git({ tag: 'a' }, 'a/../../up'), '"../"'],
    [
      'a ConfigMap path outside',
      { type: 'configMaps', configMaps: [{ configMap: { name: 'a' }, path: './../up' }] },
      '"../"',
    ],
  ])('refuses %s, in a Bundle and in a template', async ([, source, message], { expect }) => {
    await expect(admit(bundle('bad', source))).rejects.toThrow(message);
    await expect(admit(deployment('bad', bundle('bad', source).spec))).rejects.toThrow(message);
  });

  test.for(['.', './dev/deploy/', 'a/../b', '..data'])('admits the git directory %s', async (directory, { expect }) => {
    await expect(admit(bundle('good', git({ branch: 'main' }, directory)))).resolves.toBeDefined();
  });

  test('refuses a class that is no name, in all three places', async ({ expect }) => {
    const bad = bundle('bad', undefined, 'invalid/class-name');
    for (const object of [bad, deployment('bad', bad.spec), deployment('bad', undefined, 'invalid/class-name')]) {
      await expect(admit(object)).rejects.toMatchObject({ status: 422 });
    }
  });

  test('refuses long names, and installs under the longest that it admits', async ({ expect }) => {
    for (const length of [46, 54, 64]) await expect(admit(deployment('n'.repeat(length)))).rejects.toThrow('45');
    await expect(admit(bundle('n'.repeat(53)))).rejects.toThrow('52');
    const { status } = await new Scenario(env, 'n'.repeat(45)).install([]);
    expect(status.activeBundle).toHaveLength(52);
  });

  test("a Bundle's spec, and a deployment's class and install namespace, are immutable", async ({ expect }) => {
    const [frozen, fixed] = [
      refOf(await env.client.create(bundle('frozen'))),
      refOf(await env.client.create(deployment('fixed'))),
    ];
    for (const spec of [{ provisionerClassName: 'other' }, { source: { http: { url: 'http://127.0.0.1:2/' } } }]) {
      await expect(env.client.patch(frozen, { spec })).rejects.toThrow('bundle.spec is immutable');
    }
    for (const spec of [{ provisionerClassName: 'other' }, { installNamespace: 'other' }]) {
      await expect(env.client.patch(fixed, { spec })).rejects.toThrow(`${Object.keys(spec)[0]} is immutable`);
    }
  });
});

describe.concurrent('a bad bundle', () => {
  const good = (name) => ({ 'manifests/good.yaml': toYaml(configMap('default', name)) });
  const many = (count) => Array.from({ length: count }, (_, index) => configMap('default', `many-${index}`));

  test.for([
    ['not-gzip', () => Buffer.from('<html>'), 'gzip: invalid header'],
    ['empty', () => ({ 'manifests/empty.yaml': '# nothing\n' }), 'found zero objects'],
    ['no-manifests', () => ({ 'app.yaml': '' }), 'readdir manifests: file does not exist'],
    ['manifests-file', () => ({ manifests: 'a: b' }), /manifests.*file/],
    ['nested', (name) => ({ ...good(name), 'manifests/deep/a.yaml': '' }), 'subdirectories are not allowed'],
    ['syntax', (name) => ({ ...good(name), 'manifests/z.yaml': 'a: 1\nb: [\n' }), /manifests\/z\.yaml:\d/],
    [
      'no-kind',
      (name) => ({ ...good(name), 'manifests/z.yaml': 'apiVersion: v1\nmetadata: {name: a}' }),
      /manifests\/z\.yaml.*kind/,
    ],
    [
      'twice',
      (name) => ({ ...good(name), 'manifests/z.yaml': toYaml(configMap('default', name, { other: '' })) }),
      /manifests\/good\.yaml/,
    ],
    [
      'objects',
      (name) => ({
        ...good(name),
        'manifests/z.json': many(601)
          .map((object) => JSON.stringify(object))
          .join('\n'),
      }),
      /limit of 600.*--max-objects/,
    ],
    ['files', (name) => ({ ...good(name), ...manifestFiles(many(701)) }), /limit of 700.*--max-files/],
    [
      'stored',
      (name) => ({
        ...good(name),
        noise: randomBytes(4 << 20),
        'manifests/z.yaml': `# ${randomBytes(4 << 20).toString('base64')}`,
      }),
      /limit of 3 MiB.*--max-stored-size/,
    ],
  ])(
    '%s: is named on the Bundle and its deployment, and installs nothing',
    async ([name, files, cause], { expect }) => {
      await env.deploy(name, 'plain', env.serve(files(name)));
      const { message } = await env.condition(name, 'HasValidBundle', {
        status: 'False',
        reason: 'UnpackFailed',
        message: cause,
      });
      const [bundle] = await new Scenario(env, name).bundles();
      expect(bundle.status.phase).toBe('Failing');
      expect(message).toBe(
        `Failed to unpack the ${bundle.metadata.name} Bundle: ${findCondition(bundle, 'Unpacked').message}`,
      );
      expect(await env.kubectl('get', 'bd', name)).toContain('UnpackFailed');
      await new Scenario(env, `beside-${name}`).install([]);
      expect(await env.get(refOf(configMap('default', name)))).toBeUndefined();
    },
  );

  test('identical duplicates collapse', async ({ expect }) => {
    const [it, twin] = [new Scenario(env, 'twins'), configMap('twins', 'twin')];
    await it.install([twin, twin]);
    expect(await it.live(twin)).toBeDefined();
  });

  test('an API that is no longer served fails before any write, naming file, object and versions', async ({
    expect,
  }) => {
    const it = new Scenario(env, 'dated');
    await it.deploy([{ ...widgetCrd('dated'), apiVersion: 'apiextensions.k8s.io/v1beta1' }]);
    const { message } = await it.condition('Installed', { reason: 'InstallFailed' });
    expect(message).toMatch(
      /manifests\/0\.yaml.*widgets\.dated\.example\.com.*"apiextensions\.k8s\.io\/v1beta1".*serves apiextensions\.k8s\.io\/v1\)/,
    );
    expect(await it.live(it.canary)).toBeUndefined();
  });

  test('unknown kinds are each listed, and it installs once other deployments supply them', async ({ expect }) => {
    const it = new Scenario(env, 'early');
    await it.deploy([widget('early', 'a'), { ...widget('early', 'b'), apiVersion: 'late.example.com/v1' }]);
    const { message } = await it.condition('Installed', {
      reason: 'InstallFailed',
      message: /^required resource not found: /,
    });
    for (const group of ['early', 'late'])
      expect(message).toContain(`no matches for kind "Widget" in version "${group}.example.com/v1"`);
    await it.condition('Healthy', {
      status: 'False',
      reason: 'InstallationStatusFalse',
      message: 'Installed condition is false',
    });
    await new Scenario(env, 'supplier').install([widgetCrd('early'), widgetCrd('late')]);
    await env.installed('early');
  });

  test('five hundred invalid objects make a condition that fits', async ({ expect }) => {
    const it = new Scenario(env, 'verbose');
    const invalid = Array.from({ length: 500 }, (_, index) =>
      configMap('verbose', `bad-${index}`, { [`é ${'é'.repeat(2000)}`]: '' }),
    );
    await it.deploy(invalid.map((object, index) => (index < 3 ? object : { ...object, data: { 'a b': '' } })));
    const { message } = await it.condition('Installed', { reason: 'InstallFailed' });
    expect(Buffer.byteLength(message)).toBeLessThanOrEqual(MAX_MESSAGE_BYTES);
    expect(message).toContain('500 in all');
    await it.uninstall();
  });
});

describe('a demanding bundle', () => {
  test('with a CRD and its instance installs in one go', async ({ expect }) => {
    const it = new Scenario(env, 'both');
    await it.install([widget('both', 'main'), widgetCrd('both')]);
    expect(await it.field(widget('both', 'main'), 'spec')).toEqual({ size: 1 });
    await it.uninstall();
    expect(await it.live(widgetCrd('both'))).toBeUndefined();
  });

  test('over 1 MiB compressed is stored in chunks, and repaired from them after a restart', async ({ expect }) => {
    const it = new Scenario(env, 'large');
    const parts = ['a', 'b', 'c'].map((name) =>
      configMap('large', name, { noise: randomBytes(500_000).toString('base64') }),
    );
    await it.install(parts);
    expect(await it.stored()).toEqual(
      expect.arrayContaining(['rukpak.revision.1.large.1', expect.stringMatching(/^rukpak\.content\.1\./)]),
    );
    await env.stopProvisioner('plain');
    await env.client.delete(refOf(parts[0]));
    await env.restart('plain');
    expect((await it.exists(parts[0])).data).toEqual(parts[0].data);
    await it.uninstall();
    await expect.poll(() => it.stored()).toEqual([]);
  });

  test('installs beside a broken API, whose objects are never taken for gone', async ({ expect }) => {
    const holder = new Scenario(env, 'holder');
    const instance = widget('holder', 'main');
    await new Scenario(env, 'definer').install([widgetCrd('holder')]);
    await holder.install([instance]);
    const api = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', name: 'v1.holder.example.com' };
    const managed = 'kube-aggregator.kubernetes.io/automanaged';
    const service = { namespace: 'default', name: 'nobody' };
    await env.client.patch(api, {
      metadata: { labels: { [managed]: null } },
      spec: { service, insecureSkipTLSVerify: true },
    });
    await expect
      .poll(async () => (await env.client.discovery.refresh()).unavailable)
      .toContain('holder.example.com/v1');

    await env.restart('plain');
    expect((await new Scenario(env, 'unrelated').install([])).spec.provisionerClassName).toBe(PLAIN_PROVISIONER);
    await holder.deploy([]);
    await holder.condition('Installed', { status: 'False', message: /Widget holder\/main.*does not answer/ });
    // The API server registers the CRD's own again.
    await env.client.delete(api);
    await env.installed('holder');
    await expect.poll(() => holder.live(instance).catch(String)).toBeUndefined();
  });
});
