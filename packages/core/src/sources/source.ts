import type { Bundle, BundleSource } from '@rukpak/api';

import type { ChunkStore } from '../chunk-store.js';
import type { Files } from '../files.js';
import type { Limits } from '../limits.js';
import type { References } from '../references.js';

export interface NetworkOptions {
  /** PEM authorities trusted besides the system's. */
  extraCa?: string;
  /** A pull Secret in the system namespace, for Bundles that name none. */
  defaultPullSecret?: string;
  /** Tried in order before the registry itself: `from` is a registry or repository prefix, `to` replaces it. */
  mirrors: { from: string; to: string }[];
  /** Registries, as `host[:port]`, that may be reached without TLS. Loopback always may. */
  plainHttpRegistries: string[];
}

export interface SourceContext {
  bundle: Bundle;
  references: References;
  store: ChunkStore;
  limits: Limits;
  network: NetworkOptions;
  /** Whether the format reads this path of an image. */
  reads: (path: string) => boolean;
  /** Fires at the time limit, and at shutdown. */
  signal: AbortSignal;
}

export type Fetched =
  | {
      state: 'fetched';
      files: Files;
      /** Fetching this gives the same files again: a digest or commit stands where a tag or branch stood. */
      resolved: BundleSource;
    }
  | { state: 'pending'; message: string };
