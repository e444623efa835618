import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { BUNDLE, PLAIN_PROVISIONER } from '@rukpak/api';
import { connect, refOf, type KubeClient, type KubeObject } from '@rukpak/kube';
import { shippedPath } from '@rukpak/local-cluster';
import { describe, expect, onTestFinished, test } from 'vitest';

import { writeFiles } from '../sources/files.js';
import { configMap, manifestFiles, widget, widgetCrd, withMeta } from './object-fixtures.js';
import { operatorBundle } from './registry-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster, waitFor } from './support/index.js';

const env = useCluster({ provisioners: ['plain', 'registry'] });
const differences = await readFile(shippedPath('docs', 'differences.md'), 'utf8');
const git = (ref: object) => ({ type: 'git', git: { repository: 'https://127.0.0.1/unused', ref } });
const ONE_OF = 'must validate one and only one schema (oneOf). Found';

test.each([
  [git({}), `"spec.source.git.ref" ${ONE_OF} none valid`],
  [git({ branch: 'a', tag: 'b' }), `"spec.source.git.ref" ${ONE_OF} 2 valid alternatives`],
  [git({ branch: 'a', tag: 'b', commit: 'c' }), `"spec.source.git.ref" ${ONE_OF} 3 valid alternatives`],
  [{ type: 'git' }, `"spec.source" ${ONE_OF} none valid`],
  [{ ...git({ tag: 'a' }), image: { ref: '127.0.0.1/unused' } }, `"spec.source" ${ONE_OF} 2 valid alternatives`],
])("the source %j is refused in the words that RukPak's clients match", async (source, words) => {
  const bundle = { ...BUNDLE, metadata: { name: 'refused' }, spec: { provisionerClassName: 'nobody', source } };
  await expect(env.client.create(bundle, { dryRun: true })).rejects.toThrow(`${words}: set exactly one of`);
});

describe('a kind that the cluster has stopped serving', () => {
  const noMatches = (owner: string): string => `no matches for kind "Widget" in version "${owner}.example.com/v1"`;
  const served = (object: KubeObject): Promise<unknown> =>
    waitFor('its kind to be served', () => env.client.create(object, { dryRun: true }).catch(() => undefined));

  async function remove(owner: string): Promise<void> {
    await env.client.delete(refOf(widgetCrd(owner)));
    await env.gone(refOf(widgetCrd(owner)));
  }

  /** Its discovery still lists the kind. */
  async function staleClient(owner: string, change: () => Promise<unknown>): Promise<KubeClient> {
    await env.client.create(widgetCrd(owner));
    await served(withMeta(widget(owner, 'a'), { namespace: 'default' }));
    const client = connect({ kubeconfig: env.kubeconfig });
    onTestFinished(() => client.close());
    await client.discovery.refresh();
    await change();
    return client;
  }

  test.each<[string, (client: KubeClient, object: KubeObject) => Promise<unknown>]>([
    ['create', (client, object) => client.create(object)],
    ['apply', (client, object) => client.apply(object, { fieldManager: 'test' })],
    ['list', (client, object) => client.list(object)],
  ])('is named so by a stale %s', async (owner, send) => {
    const client = await staleClient(owner, () => remove(owner));
    const object = withMeta(widget(owner, 'a'), { namespace: 'default' });
    await expect.poll(() => send(client, object).catch(String), { timeout: 10_000 }).toContain(noMatches(owner));
  });

  test('is found again if its CRD comes back with another scope', async () => {
    const object = withMeta(widget('rescoped', 'a'), { namespace: 'default' });
    const client = await staleClient('rescoped', async () => {
      await remove('rescoped');
      const crd = widgetCrd('rescoped');
      await env.client.create({ ...crd, spec: { ...(crd.spec as object), scope: 'Cluster' } });
      await waitFor('the new scope', async () => {
        const { kinds } = await env.client.discovery.refresh();
        return kinds.get('Widget.rescoped.example.com')?.[0]?.namespaced === false;
      });
    });
    expect((await client.create(object)).metadata.namespace).toBeUndefined();
  });

  test('is named so by a deployment that repairs its resource', async () => {
    await env.client.create(widgetCrd('repaired'));
    const scenario = new Scenario(env, 'repaired');
    await scenario.install([widget('repaired', 'a')]);
    await remove('repaired');

    const { message } = await scenario.condition('Installed', { status: 'False', message: /no matches|404 page/ });
    expect(message).toContain('required resource not found: ');
    expect(message).toContain(noMatches('repaired'));
  });

  test('is named so while discovery still lists it', async () => {
    const proxy = await env.faultProxy('plain');
    await env.client.create(widgetCrd('lagging'));
    const object = withMeta(widget('lagging', 'a'), { namespace: 'default' });
    await served(object);
    let listing: string | undefined;
    proxy.intercept(({ path }) => (path === '/apis' ? { rewrite: (body) => (listing ??= body) } : undefined));
    const client = connect({ kubeconfig: proxy.kubeconfig });
    onTestFinished(() => client.close());
    await client.discovery.refresh();
    await remove('lagging');

    await expect.poll(() => client.create(object).catch(String), { timeout: 10_000 }).toContain(noMatches('lagging'));
  });
});

describe('what stays different is in the manual', () => {
  test("a converted operator's Deployment", async () => {
    await env.deploy('op', 'registry', env.serve(operatorBundle('op')), { provisionerClassName: PLAIN_PROVISIONER });
    await env.installed('op');
    const deployment = await env.get({ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'op-system', name: 'op' });
    const annotations = { description: 'Watches {{ widgets }}', 'olm.operatorNamespace': 'op-system' };
    expect(deployment?.spec).toMatchObject({ revisionHistoryLimit: 1, template: { metadata: { annotations } } });
    for (const words of ['olm.operatorNamespace', 'revisionHistoryLimit: 1', 'restarts'])
      expect(differences).toContain(words);
  });

  test('a .gitignore among the manifests', async () => {
    const files = { ...manifestFiles([configMap('default', 'tidy')]), 'manifests/.gitignore': '*.bak\n' };
    await env.deploy('tidy', 'plain', env.serve(files));
    await env.installed('tidy');
    expect(differences).toContain('.gitignore');
  });

  test('the exit code of rukpakctl run for a bad bundle', async () => {
    const directory = await writeFiles(join(env.dir, 'bad'), { 'manifests/nested/a.yaml': 'a: b' });
    expect(await env.rukpakctl(['run', 'bad', directory])).toMatchObject({ code: 1 });
    expect(differences).toMatch(/`rukpakctl run`.*xits.* 0.*xits.* 1/);
  });
});
