import type { BundleSource } from '@rukpak/api';

import { archiveOf } from '../sources/files.js';
import type { LoopbackServer, Servers } from '../sources/loopback-server.js';
import { MockRegistry } from '../sources/mock-registry.js';
import { operatorBundle } from './registry-fixtures.js';
import type { FileContents } from './support/index.js';

export const CONFIGS_LABEL = { 'operators.operatorframework.io.index.configs.v1': '/configs' };
const OCI = 'application/vnd.oci.image';

export interface Published {
  version: string;
  /** By version, as `skips` is. */
  replaces?: string;
  skips?: string[];
  skipRange?: string;
  properties?: object[];
  /** The bundle's files, or a whole layer. Default: an operator of that name and version. */
  content?: FileContents | Buffer;
}

/** Versions of which each replaces the one before it. */
export function chain(...versions: string[]): Published[] {
  return versions.map((version, index) => ({ version, replaces: versions[index - 1] }));
}

/** Catalogs and their bundles, in a registry on loopback. */
export class CatalogRegistry {
  private constructor(
    readonly registry: MockRegistry,
    readonly server: LoopbackServer,
  ) {}

  static async start(
    servers: Servers,
    guard = (handler: MockRegistry['handler']) => handler,
  ): Promise<CatalogRegistry> {
    const registry = new MockRegistry();
    return new CatalogRegistry(registry, await servers.listen(guard(registry.handler)));
  }

  /** Gives the image's reference. */
  push(repository: string, tag: string, layers: Buffer[], labels: Record<string, string> = {}): string {
    const { registry, server } = this;
    const config = registry.blob(Buffer.from(JSON.stringify({ config: { Labels: labels } })));
    registry.manifest(tag, {
      config: { mediaType: `${OCI}.config.v1+json`, ...config },
      layers: layers.map((layer) => ({ mediaType: `${OCI}.layer.v1.tar+gzip`, ...registry.blob(layer) })),
    });
    return `${server.host}/${repository}:${tag}`;
  }

  /** Pushes the bundles, and gives the file that describes their package, with the one channel `stable`. */
  async package(name: string, versions: Published[], more: object[] = []): Promise<FileContents> {
    const nameOf = (version: string): string => `${name}.v${version}`;
    const entries = versions.map(({ version, replaces, skips, skipRange }) => ({
      name: nameOf(version),
      replaces: replaces && nameOf(replaces),
      skips: skips?.map(nameOf),
      skipRange,
    }));
    const blobs: object[] = [
      { schema: 'olm.package', name, defaultChannel: 'stable' },
      { schema: 'olm.channel', package: name, name: 'stable', entries },
    ];
    for (const { version, properties = [], content = operatorBundle(name, { version }) } of versions) {
      const image = this.push(`bundles/${name}`, `${name}-${version}`, [
        Buffer.isBuffer(content) ? content : await archiveOf(content),
      ]);
      const identity = { type: 'olm.package', value: { packageName: name, version } };
      blobs.push({
        schema: 'olm.bundle',
        package: name,
        name: nameOf(version),
        image,
        properties: [identity, ...properties],
      });
    }
    return {
      [`configs/${name}/catalog.json`]: [...blobs, ...more].map((blob) => JSON.stringify(blob, null, 2)).join('\n'),
    };
  }

  async publish(tag: string, ...packages: FileContents[]): Promise<string> {
    return this.push(
      `catalogs/${tag}`,
      tag,
      [await archiveOf(Object.assign({}, ...packages) as FileContents)],
      CONFIGS_LABEL,
    );
  }

  /** How many requests for a blob, or for anything, there have been in a repository. */
  requests(repository: string, of: 'blobs' | '' = 'blobs'): number {
    return this.server.requests.filter(({ url }) => url?.startsWith(`/v2/${repository}/${of}`)).length;
  }
}

export function catalogSource(
  ref: string,
  name: string,
  more: Partial<NonNullable<BundleSource['catalog']>> = {},
): BundleSource {
  return { type: 'catalog', catalog: { image: { ref }, package: name, ...more } };
}
