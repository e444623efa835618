import { createHash } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

import { SharedFetches, parseAllowRule } from '@rukpak/core/internal';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';

import { contextFor } from './fetch.js';
import { useDirectory, useServers } from './file-scope.js';
import { archiveOf } from './files.js';
import { createRepository, gitBackend } from './git-server.js';
import { LOGIN, behindLogin } from './loopback-server.js';

const root = await useDirectory();
const servers = useServers();
const auth = { secret: { name: 'login' } };
const secrets = { login: LOGIN };
const files = { 'a/file': 'a', 'b/file': 'b'.repeat(300_000), 'c/file': '' };
const archive = await archiveOf(files);
const digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`;
let commit;

beforeAll(async () => {
  vi.stubEnv('TMPDIR', root);
  commit = await (await createRepository(join(root, 'repo'))).commit(files);
});
afterAll(() => void vi.unstubAllEnvs());

const gitPin = (origin, more) => ({
  type: 'git',
  git: { repository: `${origin}/repo`, ref: { commit }, auth, ...more },
});
const fetchWith = async (shared, pin, options = { secrets }) =>
  (await shared.fetch(pin, contextFor(pin, options))).files;
const commitsOnDisk = async () => (await readdir(root)).filter((name) => name.startsWith('rukpak-commit-'));

describe.each([
  { kind: 'a commit', serve: gitBackend(root), pinAt: gitPin },
  {
    kind: 'an archive with a digest',
    serve: (_request, response) => response.end(archive),
    pinAt: (origin) => ({ type: 'http', http: { url: `${origin}/a.tgz`, digest, auth } }),
  },
])('$kind', ({ serve, pinAt }) => {
  async function fetchedOnce() {
    const { origin, requests } = await servers.listen(behindLogin(serve));
    const [shared, pin] = [new SharedFetches(), pinAt(origin)];
    await fetchWith(shared, pin);
    return { shared, pin, requests, perFetch: requests.length };
  }

  test('is fetched once, for those who come together and those who come later', async () => {
    const { pin, requests, perFetch } = await fetchedOnce();
    const shared = new SharedFetches();
    const together = await Promise.all([1, 2, 3].map(() => fetchWith(shared, pin)));
    for (const got of [...together, await fetchWith(shared, pin)]) expect([...got.keys()]).toEqual(Object.keys(files));
    expect(requests).toHaveLength(2 * perFetch);
  });

  test('is not given to a Secret of the same name with other bytes', async () => {
    const { shared, pin } = await fetchedOnce();
    const wrong = { secrets: { login: { ...LOGIN, password: 'guess' } } };
    await expect(fetchWith(shared, pin, wrong)).rejects.toThrow(/401|Authentication failed/);
    await expect(fetchWith(shared, pin, { secrets: {} })).rejects.toThrow('login');
  });

  test('is fetched again for a team', async () => {
    const { shared, pin, requests, perFetch } = await fetchedOnce();
    const confinement = { namespace: 'shop', allowed: [parseAllowRule('127.0.0.1')] };
    await fetchWith(shared, pin, { secrets, network: { confinement } });
    expect(requests).toHaveLength(2 * perFetch);
  });
});

test('one fetch of a commit serves all its directories, and its copy on disk holds no credential', async () => {
  const { origin, requests } = await servers.listen(behindLogin(gitBackend(root)));
  const [shared, before] = [new SharedFetches(), await commitsOnDisk()];
  await fetchWith(shared, gitPin(origin));
  const perFetch = requests.length;
  const got = await Promise.all(['a', 'b', 'c'].map((directory) => fetchWith(shared, gitPin(origin, { directory }))));
  expect(got.map((each) => String(each.get('file')))).toEqual(Object.values(files));
  expect(requests).toHaveLength(perFetch);
  const [copy] = (await commitsOnDisk()).filter((name) => !before.includes(name));
  expect(await readdir(join(root, copy))).toEqual(['repository']);
});

test('a copy that has been removed from disk is fetched again', async () => {
  const { origin } = await servers.listen(behindLogin(gitBackend(root)));
  const shared = new SharedFetches();
  await fetchWith(shared, gitPin(origin, { directory: 'a' }));
  for (const copy of await commitsOnDisk()) await rm(join(root, copy), { recursive: true });
  const attempt = () => fetchWith(shared, gitPin(origin, { directory: 'b' })).catch(() => undefined);
  expect(((await attempt()) ?? (await attempt())).size).toBe(1);
});

test('when the first who asked gives up, the fetch goes on for the others', async () => {
  const held = [];
  const backend = gitBackend(root);
  let isHolding = true;
  const { origin } = await servers.listen((...call) => (isHolding ? held.push(call) : backend(...call)));
  const [shared, pin, giveUp] = [new SharedFetches(), gitPin(origin), new AbortController()];
  const first = fetchWith(shared, pin, { secrets, signal: giveUp.signal });
  const second = fetchWith(shared, pin);
  await expect.poll(() => held.length, { timeout: 30_000 }).toBe(1);
  giveUp.abort(new Error('gave up'));
  await expect(first).rejects.toThrow('gave up');
  isHolding = false;
  backend(...held[0]);
  expect((await second).size).toBe(3);
});

test('a commit that is missing costs one pack however often it is retried, and is found once it is pushed', async () => {
  const served = await createRepository(join(root, 'missing'));
  await served.commit({ file: 'old' });
  const elsewhere = await createRepository(join(root, 'elsewhere'));
  const unpushed = await elsewhere.commit({ file: 'new' });
  const { origin, requests } = await servers.listen(gitBackend(root, 0));
  const pin = { type: 'git', git: { repository: `${origin}/missing`, ref: { commit: unpushed } } };
  const packsAskedFor = () => requests.filter(({ method }) => method === 'POST').length;

  const shared = new SharedFetches();
  for (let retry = 0; retry < 3; retry++) await expect(fetchWith(shared, pin)).rejects.toThrow('was not found');
  expect(packsAskedFor()).toBe(1);

  // The commit is not the branch's tip, so this server hands it out only as history.
  await elsewhere.commit({ file: 'newer' });
  await elsewhere.git('push', served.directory, 'main:other');
  expect(String((await fetchWith(shared, pin)).get('file'))).toBe('new');
});
