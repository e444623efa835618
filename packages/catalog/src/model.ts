import type { Requirement } from '@rukpak/api/internal';

/** What is kept of a catalog: its graphs, and what decides whether a bundle can be installed. */
export interface Catalog {
  packages: ReadonlyMap<string, CatalogPackage>;
  /** What is wrong with files, each beginning with the file's name. A package that it concerns repeats it. */
  problems: readonly string[];
}

export interface CatalogPackage {
  name: string;
  defaultChannel?: string;
  channels: Map<string, Channel>;
  bundles: Map<string, CatalogBundle>;
  /** The APIs that any of its bundles provides, each as `group/version/Kind`. */
  provides: Set<string>;
  deprecations: Deprecation[];
  /** While there is one, nothing is installed from the package. */
  problems: string[];
}

export interface Channel {
  name: string;
  entries: ChannelEntry[];
}

/** Edges belong to the entry, so one bundle can have other edges in each channel. */
export interface ChannelEntry {
  name: string;
  replaces?: string;
  skips?: string[];
  skipRange?: string;
}

export interface CatalogBundle {
  name: string;
  /** Strict semver. A release follows a `+`. */
  version: string;
  /** Empty for a bundle that is only embedded in the catalog. */
  image: string;
  requires?: Requirement[];
  /** The supported ones. Absent if the catalog does not say. */
  installModes?: string[];
  minKubeVersion?: string;
  suggestedNamespace?: string;
  /** It has the property `olm.deprecated`, which is older than `olm.deprecations`. */
  isWithdrawn?: boolean;
}

export interface Deprecation {
  of: 'package' | 'channel' | 'bundle';
  name?: string;
  message: string;
}
