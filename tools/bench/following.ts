import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

import { toYaml } from '@rukpak/kube';
import { waitFor } from '@rukpak/local-cluster';

import { archiveOf } from '../sources/files.js';
import { createRepository, gitBackend } from '../sources/git-server.js';
import { Servers } from '../sources/loopback-server.js';
import { configMaps, createNamespace, install, serveFiles, uninstall, yamlStream, type Batch } from './batch.js';
import { peakSize } from './memory.js';
import { finding, scaled, type Row } from './row.js';
import { duration } from './sampling.js';

const INDEX_BYTES = 100e6;
const VERSIONS_PER_CHART = 500;
const FOLLOWERS = 200;
const INTERVAL_S = 2;
const INTERVALS = 10;

export const largeIndex: Row = {
  name: 'large-index',
  target: 'under 150 MB at its peak, and no other deployment waits',
  cluster: 'following',
  async measure(cluster, settings) {
    const archive = await archiveOf(chartNamed('wanted'));
    const servers = new Servers();
    const { origin, requests } = await servers.listen((request, response) => {
      if (request.url === '/index.yaml') Readable.from(indexOf(scaled(INDEX_BYTES, settings))).pipe(response);
      else response.end(archive);
    });
    const small = async (name: string): Promise<Batch> => ({
      name,
      members: [{ name, format: 'helm', source: await serveFiles(cluster, chartNamed(name)) }],
    });
    const source = { type: 'helmRepository', helmRepository: { url: origin, chart: 'chart-7' } };
    const alongside = async (): Promise<number> => {
      await waitFor('the index to be asked for', () => requests.length > 0);
      return install(cluster, await small('alongside'));
    };
    const [large, other] = await Promise.all([
      install(cluster, { name: 'indexed', members: [{ name: 'indexed', format: 'helm', source }] }),
      alongside(),
    ]).finally(() => servers.stop());
    const peak = await peakSize(cluster, 'helm');
    return finding(
      peak < 150 && other < large,
      `peak ${peak.toFixed(0)} MB; Installed after ${duration(large)}, and another chart meanwhile after ${duration(other)}`,
    );
  },
};

export const sharedLookups: Row = {
  name: 'lookups',
  target: 'one lookup for each interval, no download and no write',
  cluster: 'following',
  async measure(cluster, settings) {
    const names = Array.from({ length: scaled(FOLLOWERS, settings) }, (_, index) => `follower-${index}`);
    const repository = await createRepository(join(cluster.dir, 'git', 'fleet'));
    await createNamespace(cluster, 'followers');
    await repository.commit(
      Object.fromEntries(
        names.map((name) => [`${name}/manifests/a.yaml`, yamlStream(configMaps('followers', name, 1))]),
      ),
    );
    const servers = new Servers();
    const { origin, requests } = await servers.listen(gitBackend(join(cluster.dir, 'git'), 0));
    const members = names.map((name) => ({
      name,
      format: 'plain' as const,
      source: { type: 'git', git: { repository: `${origin}/fleet`, directory: name, ref: { branch: 'main' } } },
      spec: { follow: { interval: `${INTERVAL_S}s` } },
    }));
    try {
      await install(cluster, { name: 'followers', members });
      await delay(2 * INTERVAL_S * 1000);
      const reconciles = (): Promise<number> => cluster.metric('plain', 'controller_runtime_reconcile_total');
      const [seen, before] = [requests.length, await reconciles()];
      await delay(INTERVALS * INTERVAL_S * 1000);
      const [made, woken] = [requests.slice(seen), (await reconciles()) - before];
      const packs = made.filter(({ method }) => method === 'POST').length;
      await uninstall(cluster, { name: 'followers', members });
      return finding(
        made.length > 0 && made.length <= INTERVALS + 1 && packs + woken === 0,
        `${names.length} deployments, ${INTERVALS} intervals: ${made.length} lookups, ${packs} packs, ${woken} reconciles`,
      );
    } finally {
      await servers.stop();
    }
  },
};

function chartNamed(name: string): Record<string, string> {
  return {
    'Chart.yaml': toYaml({ apiVersion: 'v2', name, version: '1.0.0' }),
    'templates/objects.yaml': yamlStream(configMaps('default', name, 1)),
  };
}

/** Entries of about a kilobyte, as in a public index. */
function* indexOf(bytes: number): Generator<string> {
  const images = Array.from(
    { length: 6 },
    (_, n) => `        - name: part-${n}\n          image: example.com/team/part-${n}:1.2.3-debian-r4\n`,
  );
  const entryOf = (chart: string, minor: number): string =>
    `  - annotations:\n      images: |\n${images.join('')}    apiVersion: v2\n    created: "2026-01-01T00:00:00Z"\n` +
    `    description: ${'A chart for the benchmark. '.repeat(10)}\n    keywords:\n${'    - word\n'.repeat(8)}` +
    `    name: ${chart}\n    urls:\n    - ${chart}-1.${minor}.0.tgz\n    version: 1.${minor}.0\n`;
  yield 'apiVersion: v1\nentries:\n';
  for (let chart = 0, written = 0; written < bytes || chart < 8; chart++) {
    const entries = Array.from({ length: VERSIONS_PER_CHART }, (_, minor) => entryOf(`chart-${chart}`, minor));
    const text = `  chart-${chart}:\n${entries.join('')}`;
    written += text.length;
    yield text;
  }
}
