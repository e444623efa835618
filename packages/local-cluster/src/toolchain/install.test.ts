import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { afterEach, beforeEach, expect, test } from 'vitest';

import { outputOf } from '../command.js';
import { clusterToolSet, kubernetesVersion, type ToolSet } from './catalog.js';
import { ensureHelm, ensureTools } from './install.js';

const script = (text: string) => `#!/bin/sh\n${text}\n`;
const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

let dir: string;
let server: Server;
let published: Map<string, string | Buffer>;
let requests: string[];
let set: ToolSet<'bare' | 'packed'>;
let env: NodeJS.ProcessEnv;

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'rukpak-toolchain-'));
  await mkdir(join(dir, 'release'));
  await writeFile(join(dir, 'release', 'packed'), script('echo packed'));
  await outputOf('tar', ['-czf', 'packed.tar.gz', 'release'], { cwd: dir });
  const archive = await readFile(join(dir, 'packed.tar.gz'));
  published = new Map<string, string | Buffer>([
    ['/bare', script('echo bare')],
    ['/bare.sha256', sha256(script('echo bare'))],
    ['/packed.tar.gz', archive],
    ['/SHA256SUMS', `${sha256('other')}  other.tar.gz\n${sha256(archive)} *packed.tar.gz\n`],
  ]);
  requests = [];
  server = createServer(({ url = '' }, response) => {
    requests.push(url);
    response.writeHead(published.has(url) ? 200 : 404).end(published.get(url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  set = {
    name: 'demo',
    condaPackages: ['demo=1.0'],
    tools: {
      bare: { url: `${origin}/bare`, checksumUrl: `${origin}/bare.sha256` },
      packed: { url: `${origin}/packed.tar.gz`, checksumUrl: `${origin}/SHA256SUMS`, member: 'release/packed' },
    },
  };
  env = { XDG_CACHE_HOME: join(dir, 'cache'), PATH: dir };
});

afterEach(async () => {
  server.close().closeAllConnections();
  await rm(dir, { recursive: true });
});

test('without conda, concurrent callers share one download of each tool', async () => {
  const results = await Promise.all([1, 2, 3].map(() => ensureTools(set, { env })));
  expect(await outputOf(results[0].bare, [])).toBe('bare\n');
  expect(await outputOf(results[2].packed, [])).toBe('packed\n');
  expect(requests.toSorted()).toEqual([...published.keys()].toSorted());
});

test.each([
  { when: 'does not match its checksum', path: '/bare', content: 'tampered', error: 'but its makers published' },
  { when: 'has no checksum', path: '/SHA256SUMS', content: '', error: 'lists no checksum for packed.tar.gz' },
])('a download that $when is refused, and the next run starts over', async ({ path, content, error }) => {
  const intact = new Map(published);
  published.set(path, content);
  await expect(ensureTools(set, { env })).rejects.toThrow(error);
  published = intact;
  expect(await outputOf((await ensureTools(set, { env })).bare, [])).toBe('bare\n');
});

test('a missing download names its URL and the other ways to get the tools', async () => {
  published.delete('/bare');
  await expect(ensureTools(set, { env })).rejects.toThrow(/\/bare \(status 404\).*RUKPAK_TOOLS_DIR/);
});

test('the lock of a process that has died is taken over', async () => {
  await mkdir(join(dir, 'cache', 'rukpak-ts'), { recursive: true });
  const deadPid = (await outputOf('sh', ['-c', 'echo $$'])).trim();
  await symlink(deadPid, join(dir, 'cache', 'rukpak-ts', 'install.lock'));
  await Promise.all([1, 2, 3].map(() => ensureTools(set, { env })));
  expect(requests).toHaveLength(published.size);
});

test('a conda client is asked for conda-forge alone, and its failure is not papered over', async () => {
  await writeFile(join(dir, 'mamba'), script('echo "cannot solve: $*" >&2; exit 1'), { mode: 0o755 });
  await expect(ensureTools(set, { env })).rejects.toThrow(
    /cannot solve: .*--override-channels --channel conda-forge demo=1.0/,
  );
  expect(requests).toEqual([]);
});

test('Helm is installed without the control plane', async () => {
  await writeFile(join(dir, 'mamba'), script('echo "asked for: $*" >&2; exit 1'), { mode: 0o755 });
  await expect(ensureHelm({ env })).rejects.toThrow(/asked for: .* conda-forge kubernetes-helm=[\d.]+$/m);
});

test('RUKPAK_TOOLS_DIR is used as it is, and must hold every tool', async () => {
  env.RUKPAK_TOOLS_DIR = join(dir, 'release');
  await expect(ensureTools(set, { env })).rejects.toThrow(`bare is not in ${env.RUKPAK_TOOLS_DIR}`);
  await writeFile(join(dir, 'release', 'bare'), '');
  expect(await ensureTools(set, { env })).toEqual({
    bare: join(dir, 'release/bare'),
    packed: join(dir, 'release/packed'),
  });
  expect(requests).toEqual([]);
});

test('RUKPAK_KUBERNETES_VERSION chooses the server and the client', () => {
  const { condaPackages } = clusterToolSet(kubernetesVersion({ RUKPAK_KUBERNETES_VERSION: 'v1.32.3' }));
  expect(condaPackages).toEqual(expect.arrayContaining(['kubernetes-server=1.32.3', 'kubernetes-client=1.32.3']));
});

test.each(['1.31.0', '1.34', 'latest', '../1.34.3'])('RUKPAK_KUBERNETES_VERSION=%s is refused', (version) => {
  expect(() => kubernetesVersion({ RUKPAK_KUBERNETES_VERSION: version })).toThrow('a full version of 1.32 or later');
});
