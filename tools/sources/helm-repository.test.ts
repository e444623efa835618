import { createHash } from 'node:crypto';

import { lookUp } from '@rukpak/core/internal';
import { toYaml } from '@rukpak/kube';
import { afterEach, expect, test } from 'vitest';

import { contextFor, failure, fetched } from './fetch.js';
import { archiveOf } from './files.js';
import { BASIC, LOGIN, Servers, behindLogin } from './loopback-server.js';
import { MockRegistry, behindTokens, pullSecret } from './mock-registry.js';

const FILES = { 'web/Chart.yaml': 'name: web' };
const tgz = await archiveOf(FILES);
const hex = createHash('sha256').update(tgz).digest('hex');
const servers = new Servers();
const auth = { secret: { name: 'login' } };
const secrets = { login: LOGIN };
afterEach(() => servers.stop());

const chart = (url, more) => ({ type: 'helmRepository', helmRepository: { url, chart: 'web', ...more } });
const serving =
  (...web) =>
  (request, response) =>
    response.end(request.url.includes('index.yaml') ? toYaml({ apiVersion: 'v1', entries: { web } }) : tgz);
const entry = (more) => ({ version: '1.0.0', urls: ['a/web.tgz'], digest: hex, ...more });

test.each(['', '/', '/index.yaml'])(
  'a relative URL starts from the repository, written with "%s" at its end',
  async (end) => {
    const { origin, requests } = await servers.listen(serving(entry()));
    const { files, resolved } = await fetched(chart(`${origin}/charts${end}?token=1`));
    expect([files, resolved.helmRepository]).toMatchObject([FILES, { version: '1.0.0', digest: `sha256:${hex}` }]);
    expect(new Set(requests.map(({ url }) => url))).toEqual(
      new Set(['/charts/index.yaml?token=1', '/charts/a/web.tgz?token=1']),
    );
  },
);

test('the login goes to another host only with passCredentials', async () => {
  const other = await servers.listen(behindLogin(serving()));
  const { origin } = await servers.listen(behindLogin(serving(entry({ urls: [`${other.origin}/web.tgz`] }))));
  expect(await failure(chart(origin, { auth }), { secrets })).toMatch(/401.*only with helmRepository.passCredentials/);
  expect((await fetched(chart(origin, { auth, passCredentials: true }), { secrets })).files).toEqual(FILES);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, BASIC]);
});

test.each([
  [entry({ digest: undefined }), {}, 'it succeeded'],
  [entry({ digest: `sha256:${hex.toUpperCase()}` }), {}, 'it succeeded'],
  [
    entry({ digest: '0'.repeat(64) }),
    {},
    /digest mismatch: .* but the index entry of version 1.0.0 of chart "web" says sha256:0/,
  ],
  [entry(), { digest: `sha256:${'0'.repeat(64)}` }, 'but helmRepository.digest says'],
  [entry(), { chart: 'wbe' }, /chart "wbe" is not in .*index.yaml: it lists web$/],
  [entry(), { version: '2.x' }, /"2.x" matches none of the versions of chart "web" .*: the highest is 1.0.0/],
  [entry({ urls: ['oci://127.0.0.1:1/web:1.0.0'] }), {}, 'put its oci:// address in helmRepository.url'],
])('entry %# gives what it should', async (listed, settings, outcome) => {
  const { origin } = await servers.listen(serving(listed));
  expect(await failure(chart(origin, settings))).toMatch(outcome);
});

test('an index past the limit is refused before it is read', async () => {
  const { origin } = await servers.listen((_, response) =>
    response.writeHead(200, { 'content-length': 1 << 30 }).write('a'),
  );
  expect(await failure(chart(origin))).toMatch(/^permanent: .*512 MiB.*--max-download-size/);
});

test.each([
  ['a login', () => LOGIN],
  ['a pull Secret', pullSecret],
])('a chart in a registry is found with %s, and its tag has _ for +', async (_what, secretFor) => {
  const registry = new MockRegistry();
  const layer = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', ...registry.blob(tgz) };
  const { digest } = registry.manifest('1.0.0_7', { layers: [layer] });
  registry.content.set('list?n=1000', Buffer.from('{"tags":["0.9.0","1.0.0_7","sha256-1.sig"]}'));
  const { host } = await servers.listen(behindTokens(registry.handler));
  const { files, resolved } = await fetched(chart(`oci://${host}/charts/`, { auth }), {
    secrets: { login: secretFor(host) },
  });
  expect([files, resolved.helmRepository]).toMatchObject([FILES, { version: '1.0.0+7', digest }]);
});

test('tags are read past a full page without a link, up to the limit', async () => {
  const registry = new MockRegistry();
  registry.image('1.2500.0');
  let tags = Array.from({ length: 2501 }, (_, index) => `1.${index}.0`).sort();
  const { host } = await servers.listen((request, response) => {
    const query = new URL(request.url, 'http://localhost').searchParams;
    if (!query.has('n')) return registry.handler(request, response);
    const start = tags.indexOf(query.get('last')) + 1;
    response.end(JSON.stringify({ tags: tags.slice(start, start + Number(query.get('n'))) }));
  });
  const source = { type: 'image', image: { ref: `${host}/web`, semver: '*' } };
  expect(await lookUp(source, contextFor(source))).toMatchObject({ version: '1.2500.0' });
  tags = Array.from({ length: 101_000 }, (_, index) => `t${index}`);
  expect(await failure(source)).toMatch(/^permanent: .*its tags exceed the limit of 100000/);
});

test.each([
  ['.tar+gzip', { 'manifests/a.yaml': 'a' }, { 'manifests/a.yaml': 'a' }],
  [
    '.tar+gzip',
    { 'a.yaml': 'a', 'b/a.yml': 'b', 'README.md': '', '.github/ci.yaml': '' },
    { 'manifests/a.yaml': 'a', 'manifests/b%2Fa.yml': 'b' },
  ],
  ['.tar+gzip', { 'a.yaml': 'a', 'kustomization.yaml': 'k' }, { 'a.yaml': 'a', 'kustomization.yaml': 'k' }],
  ['.yaml', 'a', { 'manifests/content.yaml': 'a' }],
])('a Flux artifact of type %s with %j is read', async (suffix, content, files) => {
  const registry = new MockRegistry();
  const bytes = typeof content === 'string' ? Buffer.from(content) : await archiveOf(content);
  registry.manifest('v1', {
    layers: [{ mediaType: `application/vnd.cncf.flux.content.v1${suffix}`, ...registry.blob(bytes) }],
  });
  const { host } = await servers.listen(registry.handler);
  const reads = (path) => path.startsWith('manifests/');
  expect((await fetched({ type: 'image', image: { ref: `${host}/web:v1` } }, { reads })).files).toEqual(files);
});

test('http.digest is checked', async () => {
  const { origin: url } = await servers.listen(serving());
  expect((await fetched({ type: 'http', http: { url, digest: `sha256:${hex}` } })).files).toEqual(FILES);
  expect(await failure({ type: 'http', http: { url, digest: `sha256:${'0'.repeat(64)}` } })).toContain(
    `has the digest sha256:${hex}, but http.digest says`,
  );
});
