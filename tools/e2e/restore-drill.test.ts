// The manual's own commands for backup and restore, into the same cluster and into a new one.
import { delimiter, join } from 'node:path';

import { refOf } from '@rukpak/kube';
import { runCommand } from '@rukpak/local-cluster';
import { afterAll, beforeAll, expect, test } from 'vitest';

import { createRepository, gitBackend } from '../sources/git-server.js';
import { Servers } from '../sources/loopback-server.js';
import { cliOf } from './cli-fixtures.js';
import { chart, configMapOf, releasesOf } from './helm-fixtures.js';
import { codeBlocks } from './manual-examples.js';
import { configMap, manifestFiles } from './object-fixtures.js';
import { clientVariables } from './support/environment.js';
import { useCluster, waitFor } from './support/index.js';

const original = useCluster({ provisioners: ['plain', 'helm'] });
const fresh = useCluster({ provisioners: [], dedicated: true });
const servers = new Servers();
afterAll(() => servers.stop());

const [BACK_UP, RESTORE] = codeBlocks('docs/operations.md').filter(({ section }) => section === 'Backup and restore');
const NAMES = ['branch', 'chart', 'upload'];
const version = (name, text) => manifestFiles([configMap(name, 'app', { version: text })]);
const stateOf = (env) => Promise.all(NAMES.map((name) => releasesOf(env).data(name, 'app')));
let backedUp;

function shell(env, { text }) {
  const PATH = [env.cluster.binDirectory, process.env.PATH].join(delimiter);
  return runCommand('sh', ['-c', text], {
    cwd: original.dir,
    env: { ...clientVariables(env.dir, env.kubeconfig), PATH },
  });
}

async function upload(text) {
  const cli = cliOf(original);
  await cli.ok(['run', 'upload', await cli.directory(version('upload', text)), '-n', 'upload']);
}

beforeAll(async () => {
  const repository = await createRepository(join(original.dir, 'git', 'app'));
  await repository.commit(version('branch', 'pinned'));
  const { origin } = await servers.listen(gitBackend(join(original.dir, 'git')));
  const git = { repository: `${origin}/app`, ref: { branch: 'main' } };
  await original.deploy('branch', 'plain', { type: 'git', git }, { installNamespace: 'branch' });
  await original.installed('branch');
  await releasesOf(original).install('chart', chart({ app: configMapOf('app', { password: 'randAlphaNum 16' }) }));
  await upload('1');
  await repository.commit(version('branch', 'head'));
  backedUp = await stateOf(original);
  expect(await shell(original, BACK_UP)).toMatchObject({ code: 0 });
});

test('a new cluster gets the pinned commit, the same passwords and the upload, and can uninstall them', async () => {
  expect(await shell(fresh, RESTORE)).toMatchObject({ code: 0 });
  await Promise.all([fresh.start('plain'), fresh.start('helm')]);
  for (const name of NAMES) await fresh.installed(name);
  expect(await stateOf(fresh)).toEqual(backedUp);
  for (const name of NAMES) await fresh.uninstall(name);
  expect(await stateOf(fresh)).toEqual([undefined, undefined, undefined]);
});

test('the same cluster gets back what it has lost, and keeps what is newer', async () => {
  await upload('2');
  for (const name of ['plain', 'helm']) await original.stopProvisioner(name);
  await original.kubectl('delete', 'secrets', '-n', 'rukpak-system', '-l', 'core.rukpak.io/store');
  await original.client.delete(refOf(configMap('chart', 'app')));
  await shell(original, RESTORE);
  for (const name of ['plain', 'helm']) await original.restart(name);

  await waitFor('the repair', () => releasesOf(original).data('chart', 'app'));
  await original.condition('upload', 'Healthy', { status: 'Unknown', message: 'older than what is installed' });
  expect(await stateOf(original)).toEqual(backedUp.with(2, { version: '2' }));
  await upload('2');
  await original.condition('upload', 'Healthy', { status: 'True' });
});
