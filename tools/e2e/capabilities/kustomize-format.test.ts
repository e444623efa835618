import { randomBytes } from 'node:crypto';
import { join } from 'node:path';

import { BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { CONFIG_MAP, refOf } from '@rukpak/kube';
import { buildKustomization } from '@rukpak/local-cluster';
import { expect, test } from 'vitest';

import { aliasBomb, fanOut, SHOP, textsOf } from '../../kustomize/repositories.js';
import { writeFiles } from '../../sources/files.js';
import { configMap } from '../object-fixtures.js';
import { useCluster } from '../support/index.js';

const env = useCluster({
  provisioners: ['kustomize'],
  args: ['--operation-timeout=10s', '--kustomize-max-memory-mib=200', '--max-stored-size=100Ki'],
});
const deploy = (name: string, files, path?: string) =>
  env.deploy(name, 'kustomize', env.serve(files), { installNamespace: name, config: { path } });
const refusal = async (name: string) =>
  (await env.condition(name, 'HasValidBundle', { status: 'False', reason: 'BundleLoadFailed' })).message;

test('an overlay of a whole repository installs, and stays while a later version is refused', async () => {
  const repository = { ...SHOP, 'docs/screenshot.png': randomBytes(200_000) };
  await deploy('shop', repository, './overlays/production/');
  await env.installed('shop');
  const root = await writeFiles(join(env.dir, 'shop'), SHOP);
  const built = await buildKustomization(env.tools.kubectl, join(root, 'overlays', 'production'));
  const live = () => Promise.all(built.map((object) => env.get({ ...refOf(object), namespace: 'shop' })));
  expect(await live()).toMatchObject(built);

  const remote = env.serve({});
  const broken = textsOf({ 'base/kustomization.yml': { resources: [remote.http.url] } });
  await deploy('shop', { ...repository, ...broken }, 'overlays/production');
  expect(await refusal('shop')).toMatch(/base\/kustomization.yml: resources\[0\] "http:.*" is remote/);
  expect(env.fetches(remote)).toBe(0);
  expect(await live()).toMatchObject(built);
});

test('rukpakctl detects a bare folder, and uploads only what a build reads', async () => {
  const files = { ...textsOf({ 'web/page.yml': configMap('bare', 'page') }), 'logo.png': randomBytes(200_000) };
  const directory = await writeFiles(join(env.dir, 'bare'), files);
  expect(await env.rukpakctl(['run', 'bare', directory, '-n', 'bare'])).toMatchObject({ code: 0 });
  expect(await env.get({ ...CONFIG_MAP, namespace: 'bare', name: 'page' })).toBeDefined();
});

test('builds that run away are stopped, while another deployment goes on', async () => {
  await deploy('slow', fanOut(11));
  await deploy('bomb', aliasBomb());
  await deploy(
    'loop',
    textsOf({ 'a/kustomization.yaml': { resources: ['../b'] }, 'b/kustomization.yaml': { resources: ['../a'] } }),
    'a',
  );
  await deploy('bystander', SHOP, 'base');
  await env.installed('bystander');
  expect(JSON.stringify(await env.get({ ...BUNDLE_DEPLOYMENT, name: 'slow' }))).not.toContain('was stopped');

  expect(await refusal('loop')).toContain('closes a loop of kustomizations, "a" -> "b" -> "a"');
  expect(await refusal('bomb')).toMatch(process.platform === 'linux' ? /stopped at 200 MiB of memory/ : /was stopped/);
  expect(await refusal('slow')).toMatch(/was stopped.*10s.*--operation-timeout/);
});
