/** What an operator needs beside it. `message` is its author's explanation. */
export type Requirement = { message?: string } & (
  | { package: string; range: string }
  /** `api` is `group/version/Kind`. `providedBy` names packages of the same catalog. */
  | { api: string; providedBy?: string[] }
  | { cel: string }
  | { needs: 'all' | 'any' | 'not'; of: Requirement[] }
);

/** The bundle that a catalog names for one version. */
export interface CatalogBundleRef {
  package: string;
  name: string;
  /** Of its image. The digest is the release's revision. */
  repository: string;
  requires?: Requirement[];
}

/** What a catalog says of the way from the bundle that runs to the one that is wanted. */
export interface Route {
  /** The digest of the catalog's image. */
  catalog: string;
  /** The versions from the start to the end. A single one if there is nothing to leave. */
  path: string[];
  /** Set if a better version exists than the path's end, and no path leads to it. */
  noPath?: string;
  /** Those of the path's versions that an entry of the channel skips. */
  skipped?: string[];
  deprecations: string[];
  warnings: string[];
}
