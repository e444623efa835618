import {
  bridgeOver,
  channelOf,
  describeRequirement,
  findPath,
  graphOf,
  packageOf,
  wantedVersions,
} from '@rukpak/catalog/internal';
import type { Catalog, CatalogPackage, Graph } from '@rukpak/catalog/internal';
import { messageOf } from '@rukpak/kube';

export interface PackageSummary {
  name: string;
  defaultChannel?: string;
  /** The head of the default channel. */
  version?: string;
  channels: string[];
  bundles: number;
  deprecated?: string;
  problem?: string;
}

export interface EntryReport {
  name: string;
  version: string;
  image: string;
  /** By version where the catalog has that bundle, and otherwise by name. */
  replaces?: string;
  skips?: string[];
  skipRange?: string;
  /** Set if the `skipRange` does not parse, and so matches nothing. */
  skipRangeInvalid?: boolean;
  skipped?: boolean;
  deprecated?: string;
  requires?: string[];
  installModes?: string[];
  minKubeVersion?: string;
}

export interface ChannelReport {
  name: string;
  deprecated?: string;
  problem?: string;
  /** The head first. */
  entries: EntryReport[];
}

export interface PackageReport extends Pick<PackageSummary, 'name' | 'defaultChannel' | 'deprecated'> {
  channels: ChannelReport[];
}

export function summarizeCatalog(catalog: Catalog): PackageSummary[] {
  return [...catalog.packages.values()]
    .sort((a, b) => a.name.localeCompare(b.name, 'en'))
    .map((owner) => {
      const { name, defaultChannel, channels, bundles } = owner;
      const summary = {
        name,
        defaultChannel,
        channels: [...channels.keys()],
        bundles: bundles.size,
        deprecated: deprecationOf(owner, 'package'),
      };
      try {
        return { ...summary, version: graphOf(packageOf(catalog, name), channelOf(owner)).nodes[0]?.bundle.version };
      } catch (error) {
        return { ...summary, problem: messageOf(error) };
      }
    });
}

/** One channel if it is named, and then its being broken is an error. */
export function reportPackage(owner: CatalogPackage, only?: string): PackageReport {
  const channels = (only ? [channelOf(owner, only)] : [...owner.channels.values()]).map((channel): ChannelReport => {
    const report = { name: channel.name, deprecated: deprecationOf(owner, 'channel', channel.name) };
    try {
      return { ...report, entries: entriesOf(owner, graphOf(owner, channel)) };
    } catch (error) {
      if (only) throw error;
      return { ...report, problem: messageOf(error), entries: [] };
    }
  });
  return {
    name: owner.name,
    defaultChannel: owner.defaultChannel,
    deprecated: deprecationOf(owner, 'package'),
    channels,
  };
}

/** The versions that a provisioner would go through, `from` included. Throws if no path leads to the end. */
export function pathBetween(
  owner: CatalogPackage,
  { channel: name, from, to }: { channel?: string; from: string; to?: string },
): string[] {
  const channel = channelOf(owner, name);
  const known = (text = ''): { name: string; version: string } | undefined =>
    owner.bundles.get(text) ?? [...owner.bundles.values()].find(({ version }) => version === text.replace(/^v/, ''));
  // A bundle that the catalog has dropped may still be named by an edge.
  const start = known(from) ?? {
    name: /^v?\d/.test(from) ? `${owner.name}.v${from.replace(/^v/, '')}` : from,
    version: from.replace(/^(.*?\.)?v(?=\d)/, ''),
  };
  const {
    start: node,
    steps,
    best,
  } = findPath(graphOf(owner, channel), start, wantedVersions(known(to)?.version ?? to));
  const place = `the channel ${channel.name} of the package ${owner.name}`;
  if (!best) throw new Error(`--to ${to} matches nothing in ${place}: leave --from out to see its versions`);
  const path = [start.version, ...steps.map(({ bundle }) => bundle.version)];
  if ((steps.at(-1) ?? node) === best) return path;
  const partial = steps.length > 0 ? `: it ends at ${path.join(' -> ')}` : '';
  const bridge = bridgeOver({ owner, channel, from: steps.at(-1)?.bundle ?? start, to: best });
  const advice = bridge ? `. To get there, ${bridge}` : '';
  throw new Error(`no path leads from ${start.version} to ${best.bundle.version} in ${place}${partial}${advice}`);
}

function entriesOf(owner: CatalogPackage, { nodes }: Graph): EntryReport[] {
  const shown = (name: string): string => owner.bundles.get(name)?.version ?? name;
  return nodes.map(({ entry, bundle, skipRange, isSkipped, isDeprecated }) => ({
    name: bundle.name,
    version: bundle.version,
    image: bundle.image,
    replaces: entry.replaces && shown(entry.replaces),
    skips: entry.skips?.map(shown),
    skipRange: entry.skipRange,
    skipRangeInvalid: (entry.skipRange !== undefined && !skipRange) || undefined,
    skipped: isSkipped || undefined,
    deprecated: isDeprecated ? (deprecationOf(owner, 'bundle', bundle.name) ?? '') : undefined,
    requires: bundle.requires?.map(describeRequirement),
    installModes: bundle.installModes,
    minKubeVersion: bundle.minKubeVersion,
  }));
}

function deprecationOf({ deprecations }: CatalogPackage, of: string, name?: string): string | undefined {
  return deprecations.find((deprecation) => deprecation.of === of && (of === 'package' || deprecation.name === name))
    ?.message;
}
