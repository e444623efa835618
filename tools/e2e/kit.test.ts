// The kit as a library in somebody's node_modules, and the manifests of `rukpakctl init-provisioner`.
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { BUNDLE, BUNDLE_DEPLOYMENT, NAMESPACED_DEPLOYMENT, PLAIN_PROVISIONER, SYSTEM_NAMESPACE } from '@rukpak/api';
import { CONFIG_MAP, LEASE, type LeaseObject, type ObjectRef } from '@rukpak/kube';
import { outputOf, runCommand, shippedPath, startDaemon } from '@rukpak/local-cluster';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { useCluster } from './support/index.js';

const ID = 'acme-env';
const NEIGHBOUR = 'acme-other';
const env = useCluster({ provisioners: [] });

/** It needs no types of Node's. */
const FORMAT = `import { InvalidInput, parseManifestFiles, runProvisioner, type Format } from 'rukpak-ts/provisioner';

const format: Format = {
  name: 'yaml',
  async unpack(files) {
    if (files.size === 0) throw new InvalidInput('add a file');
    return files;
  },
  async render({ content, cluster, systemNamespace }, { signal }) {
    await cluster?.discovery.served();
    const manifests = await parseManifestFiles(content, signal);
    return { namespace: systemNamespace, objects: manifests.map(({ object }) => object) };
  },
};
// @ts-expect-error The types are real: a format must render.
const incomplete: Format = { name: 'none', unpack: format.unpack };

void runProvisioner({ id: '${ID}', format });
`;

const inProject = (...path: string[]) => join(env.dir, ID, ...path);
const specOf = (id: string, source: object = { type: 'upload', upload: {} }) => ({
  provisionerClassName: id,
  template: { spec: { provisionerClassName: id, source } },
});

async function run(name: string, outfile: string) {
  // With no ClusterRoles of the test's, its rights are those of deploy/account.yaml.
  const { kubeconfig } = await env.serviceAccount(ID);
  const listeners = ['http', 'health-probe', 'metrics'].map((listener) => `--${listener}-bind-address=0`);
  const running = await startDaemon({
    name: ID,
    command: process.execPath,
    args: [outfile, `--kubeconfig=${kubeconfig}`, '--leader-elect', ...listeners],
    env: { NODE_DEBUG: 'worker' },
    logFile: join(env.dir, `${name}.log`),
  });
  onTestFinished(async () => void (await running.stop()));
  await running.ready(() => running.logs().includes('"msg":"leading"'));
  return running;
}

beforeAll(async () => {
  await outputOf(process.execPath, [shippedPath('tools/build/bundle-kit.mjs')], { cwd: shippedPath('packages/kit') });
  for (const id of [ID, NEIGHBOUR]) {
    expect(await env.rukpakctl(['init-provisioner', id], { cwd: env.dir })).toMatchObject({ code: 0 });
    await env.kubectl('apply', '-k', join(env.dir, id, 'deploy'));
  }
  for (const path of ['package.json', 'packages/kit/dist'])
    await cp(shippedPath(path), inProject('node_modules/rukpak-ts', path), { recursive: true });
  await mkdir(inProject('own'));
  await writeFile(inProject('own/main.ts'), FORMAT);
});

describe('strict tsc, which checks the declarations too', () => {
  const nodeTypes = ['--types', 'node', '--typeRoots', shippedPath('node_modules/@types')];
  test.each([
    { given: 'NodeNext and @types/node', file: 'src/main.ts', flags: ['--module', 'nodenext', ...nodeTypes] },
    { given: 'Bundler and @types/node', file: 'src/main.ts', flags: ['--moduleResolution', 'bundler', ...nodeTypes] },
    { given: 'no types but those of the language', file: 'own/main.ts', flags: ['--module', 'nodenext'] },
  ])('passes with $given', async ({ file, flags }) => {
    const tsc = [shippedPath('node_modules/typescript/bin/tsc'), '--ignoreConfig', '--noEmit', '--strict'];
    const result = await runCommand(process.execPath, [...tsc, '--lib', 'es2022', ...flags, file], {
      cwd: inProject(),
    });
    expect(result).toEqual({ code: 0, stdout: '', stderr: '' });
  });

  test('has no import to follow', async () => {
    const declarations = await readFile(shippedPath('packages/kit/dist/index.d.ts'), 'utf8');
    expect(declarations).not.toMatch(/^import |import\(|<reference| from ['"]/m);
  });
});

test.each([
  { how: 'loaded from node_modules', name: 'loaded', file: 'loaded.mjs', options: { format: 'esm' } },
  {
    how: 'bundled as an ES module',
    name: 'esm',
    file: 'esm.mjs',
    options: { format: 'esm', bundle: true, minify: true },
  },
  { how: 'bundled as CommonJS', name: 'cjs', file: 'cjs.cjs', options: { format: 'cjs', bundle: true } },
] as const)(
  '$how, it works as the scaffolded account, and both kinds of thread start',
  async ({ name, file, options }) => {
    const outfile = inProject(file);
    await build({ entryPoints: [inProject('own/main.ts')], platform: 'node', outfile, logLevel: 'error', ...options });
    const running = await run(name, outfile);

    // Large enough to be parsed on a thread, and for another thread to stand in for the Lease's renewal.
    const large = { ...CONFIG_MAP, metadata: { name }, data: { text: 'x'.repeat(400_000) } };
    const source = env.serve({ 'large.json': JSON.stringify(large) });
    await env.client.create({ ...BUNDLE_DEPLOYMENT, metadata: { name }, spec: specOf(ID, source) });
    await env.installed(name);
    expect(await env.get({ ...CONFIG_MAP, namespace: SYSTEM_NAMESPACE, name })).toMatchObject({ data: large.data });
    expect(
      (await env.get<LeaseObject>({ ...LEASE, namespace: SYSTEM_NAMESPACE, name: ID }))?.spec.holderIdentity,
    ).toBeTruthy();
    expect(running.logs().match(/created Worker with ID/g)?.length).toBeGreaterThanOrEqual(2);
    expect(running.logs()).not.toMatch(/"level":"(warn|error)"/);
    await env.uninstall(name);
    expect(await running.stop()).toMatchObject({ code: 0 });
  },
);

test.each([
  { name: 'stable', runsAtRest: false },
  { name: 'changing', runsAtRest: true },
])('a $name supplement fills in a repair, and runs at rest: $runsAtRest', async ({ name, runsAtRest }) => {
  const members = `supplementIsStable: ${!runsAtRest}, async supplement({ objects }) {
    console.log('supplementing');
    return { objects: objects.map((object) => ({ ...object, data: { filled: 'in' } })), state: { kept: 1 } };
  },`;
  const outfile = inProject(`${name}.mjs`);
  const stdin = { contents: FORMAT.replace("name: 'yaml',", `$&${members}`), loader: 'ts' } as const;
  await build({ stdin, outfile, format: 'esm', logLevel: 'error' });
  const running = await run(name, outfile);
  const configMap = { ...CONFIG_MAP, namespace: SYSTEM_NAMESPACE, name };
  const source = env.serve({ 'a.json': JSON.stringify({ ...CONFIG_MAP, metadata: { name } }) });
  await env.client.create({ ...BUNDLE_DEPLOYMENT, metadata: { name }, spec: specOf(ID, source) });
  // The policy is no part of a revision, so changing it costs a reconcile and nothing else.
  const runsAfter = async (deletionPolicy: string) => {
    await env.client.patch({ ...BUNDLE_DEPLOYMENT, name }, { spec: { deletionPolicy } });
    await env.installed(name);
    return running.logs().split('supplementing').length;
  };
  await env.installed(name);
  const before = await runsAfter('Orphan');
  expect((await runsAfter('Delete')) > before).toBe(runsAtRest);

  await env.client.delete(configMap);
  await expect.poll(() => env.get(configMap)).toMatchObject({ data: { filled: 'in' } });
  await env.uninstall(name);
});

describe.each([BUNDLE, BUNDLE_DEPLOYMENT, NAMESPACED_DEPLOYMENT])('the status of a $kind', (kind) => {
  const namespace = kind === NAMESPACED_DEPLOYMENT ? 'default' : undefined;
  const refTo = (id: string): ObjectRef => ({ ...kind, namespace, name: id });
  const write = (writer: string, id: string) =>
    env.client
      .impersonate(`system:serviceaccount:${SYSTEM_NAMESPACE}:${writer}`)
      .patch(refTo(id), { status: { observedGeneration: 1 } }, { subresource: 'status', dryRun: true })
      .then(() => 'written', String);

  beforeAll(async () => {
    for (const id of [ID, PLAIN_PROVISIONER]) {
      const deployment = { ...specOf(id), ...(namespace && { serviceAccount: { name: 'default' } }) };
      const spec = kind === BUNDLE ? deployment.template.spec : deployment;
      await env.client.create({ ...kind, metadata: { namespace, name: id }, spec });
    }
  });

  test.each([
    { writer: ID, id: PLAIN_PROVISIONER },
    { writer: PLAIN_PROVISIONER, id: ID },
    { writer: NEIGHBOUR, id: ID },
  ])('of class $id is refused to $writer', async ({ writer, id }) => {
    const refusal = `provisioner ${writer} may not write the status of an object of class ${id}`;
    await expect.poll(() => write(writer, id)).toContain(refusal);
  });

  test.each([ID, PLAIN_PROVISIONER])('of class %s is written by its own provisioner', async (id) => {
    expect(await write(id, id)).toBe('written');
  });
});
