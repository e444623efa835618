import type { Catalog, ChannelEntry } from './model.js';
import { assemble } from './read/assemble.js';
import { reduceFile } from './read/file.js';

export interface TestEntry extends Partial<ChannelEntry> {
  version: string;
  deprecated?: boolean;
  properties?: object[];
}

/** The blobs of a package with one channel, `stable`. A bundle is called `<package>.v<version>` unless it has a name. */
export function packageBlobs(name: string, entries: readonly TestEntry[]): object[] {
  const nameOf = (entry: TestEntry): string => entry.name ?? `${name}.v${entry.version}`;
  const deprecations = entries
    .filter(({ deprecated }) => deprecated)
    .map((entry) => ({ reference: { schema: 'olm.bundle', name: nameOf(entry) }, message: 'old' }));
  return [
    { schema: 'olm.package', name, defaultChannel: 'stable' },
    {
      schema: 'olm.channel',
      package: name,
      name: 'stable',
      entries: entries.map((entry) => ({ ...entry, name: nameOf(entry) })),
    },
    ...entries.map((entry) => ({
      schema: 'olm.bundle',
      package: name,
      name: nameOf(entry),
      image: `registry.example.com/${name}:${entry.version}`,
      properties: [
        { type: 'olm.package', value: { packageName: name, version: entry.version } },
        ...(entry.properties ?? []),
      ],
    })),
    { schema: 'olm.deprecations', package: name, entries: deprecations },
  ];
}

export function jsonStream(blobs: readonly object[]): string {
  return blobs.map((blob) => JSON.stringify(blob, null, 2)).join('\n');
}

/** Reads files that arrive in chunks of this size. */
export function catalogOf(files: Record<string, string | Buffer>, chunkSize = 65_536): Catalog {
  const reduced = Object.entries(files).map(([path, content]) => {
    const [bytes, reducer] = [Buffer.from(content), reduceFile(path)];
    for (let at = 0; at < bytes.length; at += chunkSize) reducer.write(bytes.subarray(at, at + chunkSize));
    return [path, reducer.end()] as const;
  });
  return assemble(new Map(reduced));
}
