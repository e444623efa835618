import { InvalidInput } from '@rukpak/core';

import type { CatalogBundle, CatalogPackage, Channel, ChannelEntry } from '../model.js';
import { parseCatalogRange, type CatalogRange } from '../versions/catalog-range.js';
import { compareBundleVersions, parseBundleVersion, type BundleVersion } from '../versions/order.js';

const MAX_ENTRIES = 10_000;

export interface GraphNode {
  entry: ChannelEntry;
  bundle: CatalogBundle;
  version: BundleVersion;
  /** Its place in `Graph.nodes`. */
  rank: number;
  /** Undefined too for one that does not parse, which matches nothing. */
  skipRange?: CatalogRange;
  isSkipped: boolean;
  isDeprecated: boolean;
}

export interface Graph {
  /** The head first. Each comes before all that it replaces or skips, and otherwise the higher version does. */
  nodes: readonly GraphNode[];
  /** By a bundle's name, the entries that replace or skip it. That bundle need not be in the channel. */
  namedBy: ReadonlyMap<string, readonly GraphNode[]>;
}

const graphs = new WeakMap<Channel, Graph>();

/** Throws if the channel is broken. */
export function graphOf(owner: CatalogPackage, channel: Channel): Graph {
  const graph = graphs.get(channel) ?? buildGraph(owner, channel);
  graphs.set(channel, graph);
  return graph;
}

function buildGraph({ name, bundles, deprecations }: CatalogPackage, { name: channel, entries }: Channel): Graph {
  const broken = (problem: string): InvalidInput =>
    new InvalidInput(`the channel ${channel} of the package ${name} ${problem}`);
  if (entries.length === 0) throw broken('is empty: name another');
  if (entries.length > MAX_ENTRIES) throw broken(`exceeds the limit of ${MAX_ENTRIES} entries: divide it`);
  const skipped = new Set(entries.flatMap(({ skips = [] }) => skips));
  const deprecated = new Set(deprecations.filter(({ of }) => of === 'bundle').map((deprecation) => deprecation.name));

  const byVersion = new Map<string, GraphNode>();
  const namedBy = new Map<string, GraphNode[]>();
  for (const entry of entries) {
    const bundle = bundles.get(entry.name);
    const version = bundle && parseBundleVersion(bundle.version);
    if (!bundle || !version)
      throw broken(`lists ${entry.name}, which is no bundle of the package: add it, or remove the entry`);
    const twin = byVersion.get(bundle.version);
    if (twin)
      throw broken(`has the version ${bundle.version} twice, as ${twin.entry.name} and ${entry.name}: remove one`);
    const node = {
      entry,
      bundle,
      version,
      rank: 0,
      skipRange: parseCatalogRange(entry.skipRange ?? ''),
      isSkipped: skipped.has(entry.name),
      isDeprecated: deprecated.has(entry.name) || bundle.isWithdrawn === true,
    };
    byVersion.set(bundle.version, node);
    for (const older of namesIn(entry)) namedBy.set(older, [...(namedBy.get(older) ?? []), node]);
  }

  const unranked = [...byVersion.values()].sort((a, b) => compareBundleVersions(b.version, a.version));
  const nodes = headFirst(unranked, namedBy);
  if (unranked.length > 0)
    throw broken(`has a cycle, ${cycleIn(unranked, namedBy)}: remove one of these replaces or skips`);
  return { nodes, namedBy };
}

function namesIn({ replaces, skips = [] }: ChannelEntry): Set<string> {
  return new Set(replaces ? [replaces, ...skips] : skips);
}

/** Moves the nodes out of `unranked`, and leaves those that a cycle holds up. A `skipRange` does not count, as in OLM. */
function headFirst(unranked: GraphNode[], namedBy: Graph['namedBy']): GraphNode[] {
  const ahead = new Map([...namedBy].map(([name, newer]) => [name, newer.length]));
  const ranked: GraphNode[] = [];
  for (let next; (next = unranked.findIndex(({ entry }) => !ahead.get(entry.name))) >= 0;) {
    for (const node of unranked.splice(next, 1)) {
      node.rank = ranked.push(node) - 1;
      for (const older of namesIn(node.entry)) ahead.set(older, (ahead.get(older) ?? 0) - 1);
    }
  }
  return ranked;
}

function cycleIn(stuck: readonly GraphNode[], namedBy: Graph['namedBy']): string {
  const [members, trail] = [new Set(stuck), [] as string[]];
  let node = stuck[0];
  while (node && !trail.includes(node.entry.name)) {
    trail.push(node.entry.name);
    node = namedBy.get(node.entry.name)?.find((newer) => members.has(newer));
  }
  const cycle = trail.slice(trail.indexOf(node?.entry.name ?? ''));
  return [...cycle.slice(0, 10), ...(cycle.length > 10 ? ['...'] : []), cycle[0]].join(' -> ');
}
