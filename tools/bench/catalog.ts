import { setTimeout as delay } from 'node:timers/promises';

import { toYaml } from '@rukpak/kube';
import { waitFor } from '@rukpak/local-cluster';

import { CatalogRegistry, catalogSource, chain } from '../e2e/catalog-fixtures.js';
import { operatorBundle } from '../e2e/registry-fixtures.js';
import { Servers } from '../sources/loopback-server.js';
import { install, serveFiles, uninstall, type Batch } from './batch.js';
import type { DevCluster } from './dev-cluster.js';
import { peakSize } from './memory.js';
import { finding, scaled, type Finding, type Row, type Settings } from './row.js';
import { duration } from './sampling.js';

const BUNDLES = 5000;
const BUNDLES_PER_PACKAGE = 100;
const DEPLOYMENTS = 50;
const REST_MS = 5000;

type Syntax = 'json' | 'yaml';

export const largeCatalogs = (['json', 'yaml'] as const).map((syntax): Row => ({
  name: `catalog-${syntax}`,
  target: 'under 150 MB at its peak, no other deployment waits, and one pull for all',
  cluster: 'following',
  async measure(cluster, settings) {
    const servers = new Servers();
    // So that the peak is this row's own.
    await cluster.restart('registry');
    return measure(cluster, await CatalogRegistry.start(servers), syntax, settings).finally(() => servers.stop());
  },
}));

async function measure(
  cluster: DevCluster,
  registry: CatalogRegistry,
  syntax: Syntax,
  settings: Settings,
): Promise<Finding> {
  const names = Array.from({ length: scaled(DEPLOYMENTS, settings) }, (_, index) => `${syntax}-${index}`);
  const fillers = Array.from({ length: scaled(BUNDLES / BUNDLES_PER_PACKAGE, settings) }, (_, index) =>
    fillerPackage(`filler-${index}`, syntax),
  );
  const megabytes = fillers.reduce((sum, text) => sum + text.length, 0) / 1e6;
  const packages = await Promise.all(names.map((name) => registry.package(name, chain('1.0.0'))));
  const ref = await registry.publish(syntax, { [`configs/all.${syntax}`]: fillers.join('') }, ...packages);
  const batchOf = (members: string[]): Batch => ({
    name: `${syntax}-${members.length}`,
    members: members.map((name) => ({
      name,
      format: 'registry',
      source: catalogSource(ref, name),
      spec: { follow: { interval: '1s' } },
    })),
  });
  const [first, rest] = [batchOf(names.slice(0, 1)), batchOf(names.slice(1))];
  const name = `beside-${syntax}`;
  const beside: Batch = {
    name,
    members: [{ name, format: 'registry', source: await serveFiles(cluster, operatorBundle(name)) }],
  };
  // A pull is two blobs: the config and the layer.
  const pulls = (): number => registry.requests(`catalogs/${syntax}`) / 2;

  const [read, other] = await Promise.all([
    install(cluster, first),
    waitFor('the catalog to be pulled', () => pulls() >= 1).then(() => install(cluster, beside)),
  ]);
  const peak = await peakSize(cluster, 'registry');
  await install(cluster, rest);
  await delay(REST_MS);
  const pulled = pulls();
  for (const batch of [first, rest, beside]) await uninstall(cluster, batch);
  return finding(
    peak < 150 && other < read && pulled === 1,
    `${megabytes.toFixed(0)} MB: peak ${peak.toFixed(0)} MB; Installed after ${duration(read)}, and another operator meanwhile after ` +
      `${duration(other)}; ${pulled} pull for ${names.length} deployments that follow it`,
  );
}

/** Bundles of about 18 kB, made of what fills those of a public catalog. */
function fillerPackage(name: string, syntax: Syntax): string {
  const versions = Array.from({ length: BUNDLES_PER_PACKAGE }, (_, minor) => `1.${minor}.0`);
  const kinds = Array.from({ length: 8 }, (_, index) => ({
    group: `${name}.example.com`,
    version: 'v1',
    kind: `Kind${index}`,
  }));
  const prose = (words: number): string => 'An operator for the benchmark. '.repeat(words / 5);
  const metadata = {
    annotations: {
      'alm-examples': JSON.stringify(
        kinds.map((kind) => ({ ...kind, spec: { note: prose(60) } })),
        null,
        2,
      ),
    },
    description: `${prose(20)}\n`.repeat(62),
    installModes: ['OwnNamespace', 'AllNamespaces'].map((type) => ({ type, supported: true })),
    crdDescriptions: { owned: kinds.map((kind) => ({ ...kind, description: prose(30), displayName: kind.kind })) },
  };
  const entries = versions.map((version, index) => ({
    name: `${name}.v${version}`,
    replaces: index > 0 ? `${name}.v${versions[index - 1]}` : undefined,
  }));
  const blobs = [
    { schema: 'olm.package', name, defaultChannel: 'stable' },
    { schema: 'olm.channel', package: name, name: 'stable', entries },
    ...versions.map((version) => ({
      schema: 'olm.bundle',
      package: name,
      name: `${name}.v${version}`,
      image: `registry.example.com/${name}:${version}`,
      properties: [
        { type: 'olm.package', value: { packageName: name, version } },
        ...kinds.map((value) => ({ type: 'olm.gvk', value })),
        { type: 'olm.csv.metadata', value: metadata },
      ],
      relatedImages: kinds.map(({ kind }) => ({
        name: kind,
        image: `registry.example.com/${name}/${kind}@sha256:${'0'.repeat(64)}`,
      })),
    })),
  ];
  return blobs
    .map((blob) =>
      syntax === 'json' ? `${JSON.stringify(blob, null, 2)}\n` : `---\n${toYaml(JSON.parse(JSON.stringify(blob)))}`,
    )
    .join('');
}
