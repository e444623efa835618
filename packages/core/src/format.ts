import type { KubeClient, KubeObject, ObjectRef } from '@rukpak/kube';

import type { Files } from './files.js';
import type { Limits, TaskLimits } from './limits.js';
import type { OperatorIdentity, Placeable, Site } from './operators.js';
import type { References } from './references.js';

/**
 * A bundle format: files and config in, objects out. It throws `InvalidInput` for what the user must change, and
 * any other error for what may pass. Only `name`, `unpack` and `render` are required.
 *
 * `Config` is the resolved `spec.config`. `Memo` is JSON that `render` leaves for the later steps.
 */
export interface Format<Config = unknown, Memo = unknown>
  extends Gathers, InstallsOperators, NeedsCrdsToRender<Config>, Supplements<Memo>, KeepsReleaseRecords<Memo> {
  /** Such as `plain+v0`. */
  name: string;
  /** Other provisioners whose Bundles this format can install. */
  alsoInstalls?: string[];
  /** Command-line flags of the format's own. Their values arrive in `FormatContext.flags`. */
  flags?: FormatFlag[];

  /**
   * Whether a path matters. Of an image the others are never kept in memory, and of a repository their links, submodules
   * and LFS files are not fetched. Default: all do.
   */
  reads?(path: string): boolean;
  /**
   * Set by a format that asks `whyMissing` or `missingUnder` about all that it reads, in `unpack` or in `render`.
   * Without it, a Bundle fails for any link, submodule or LFS file that is missing at a path that `reads` accepts.
   * The record reaches `render` if `unpack` returns `files` itself, or `withMissing(content, missingUnder(files))`.
   */
  checksMissing?: boolean;
  /** Checks fetched files, and returns the content to store and serve. */
  unpack(files: Files, context: FormatContext): Promise<Files>;

  /** Checks `spec.config` and reads what it names. Runs on every reconcile; a different result makes a new revision. */
  resolveConfig?(config: Record<string, unknown> | undefined, references: References): Promise<Config>;
  /** Runs once per revision, so it need not be repeatable. */
  render(input: RenderInput<Config>, context: FormatContext): Promise<Rendering<Memo>>;
}

/** For the format of OLM's bundles. */
export interface InstallsOperators {
  /** Says which operator this stored content is. */
  identify?(content: Files, context: FormatContext): Promise<OperatorIdentity>;
  /** Throws `InvalidInput` if a bundle with these install modes cannot run as the deployment asks. */
  checkPlacement?(bundle: Placeable, site: Pick<Site, 'config' | 'installNamespace'>): void;
}

/** For a format whose files say what else is to be fetched, as a chart's do. Both run as part of the fetch. */
export interface Gathers {
  /** Takes the place of `reads` for links, submodules and LFS files. It is given the files that are known so far. */
  needs?(files: Files): Needs | undefined;
  /** Adds what the files depend on. The result is what `unpack` is given, and what the Bundle's digest stands for. */
  complete?(files: Files, supplier: Supplier): Promise<Files>;
}

export type Needs = (path: string, isDirectory: boolean) => boolean;

/** Fetches for a format, with the Bundle's own access and limits. */
export interface Supplier {
  limits: Limits;
  /** By its path from the bundle's root. It may begin with `../`, but cannot leave the repository or archive. */
  directory(path: string): Promise<Files>;
  /** The files of a packaged chart. */
  chart(wanted: WantedChart): Promise<Files>;
}

export interface WantedChart {
  /** An `http://`, `https://` or `oci://` address. */
  repository: string;
  name: string;
  /** A version or a range. */
  version: string;
}

/** For a format whose rendering asks the cluster which kinds it serves, as a chart's does. */
export interface NeedsCrdsToRender<Config = unknown> {
  /** CRDs that must be served before `render` can run. Absent ones are created first. */
  prerequisites?(input: RenderInput<Config>, context: FormatContext): Promise<KubeObject[]>;
}

/** For a format whose objects hold something that changes between revisions, as a webhook's certificate does. */
export interface Supplements<Memo = unknown> {
  /** Fills in what must live outside revisions, such as certificates. Runs on every reconcile. */
  supplement?(input: SupplementInput<Memo>, context: FormatContext): Promise<Supplement | undefined>;
  /**
   * Promises that `supplement` gives the same result for the same revision and state until its `refreshAt`. It is then
   * not run for a deployment at rest, whose manifests need not be read.
   */
  supplementIsStable?: boolean;
}

/** For a format whose own tools expect a record of each release, as `helm list` does. */
export interface KeepsReleaseRecords<Memo = unknown> {
  /** Mirrors a revision's outcome for other tools. It is repeated after a crash, so it must be idempotent. */
  record?(outcome: RevisionOutcome<Memo>, target: Target): Promise<void>;
  /** Removes what `record` wrote, once the objects are uninstalled. Idempotent too. */
  forget?(target: Target): Promise<void>;
  /** Brings the memo in line with what `spec.patches` has changed. `rendering` already holds the patched objects. */
  afterPatches?(rendering: Rendering<Memo>, changes: PatchedObjects): Promise<Rendering<Memo>>;
}

/** What has become of each rendered object that a patch changed. It is undefined for one that is deleted. */
export type PatchedObjects = ReadonlyMap<KubeObject, KubeObject | undefined>;

export interface FormatFlag {
  /** Without the leading dashes. */
  name: string;
  description: string;
  default: string;
  /** Throws on a value that cannot work, so that the provisioner stops at start-up. */
  check?(value: string): unknown;
}

export interface FormatContext {
  limits: TaskLimits;
  /** By `FormatFlag.name`. A flag that is absent has its default. */
  flags: Readonly<Record<string, string | undefined>>;
  /** Fires at the time limit, and at shutdown. */
  signal: AbortSignal;
}

export interface RenderInput<Config = unknown> {
  /** The deployment's name. */
  name: string;
  /** The deployment's kind, if it is not BundleDeployment. Two of different kinds may share a name and a namespace. */
  deploymentKind?: string;
  /** What `unpack` returned. */
  content: Files;
  /** The provisioner that unpacked it. */
  bundleClass: string;
  /** From `resolveConfig`, or `spec.config` itself without one. */
  config: Config;
  installNamespace?: string;
  systemNamespace: string;
  adopt: boolean;
  /** Acts as the deployment's ServiceAccount if it names one. Absent in an offline render. */
  cluster?: KubeClient;
  /** The memo of the revision that runs, if one does. */
  runningMemo?(): Promise<unknown>;
}

export interface Rendering<Memo = unknown> {
  /** For objects that name none. It is created if missing. */
  namespace: string;
  objects: KubeObject[];
  /** Objects annotated with `helm.sh/hook`, and optionally `hook-weight` and `hook-delete-policy`. */
  hooks?: KubeObject[];
  /** CRDs that several deployments may share: upgraded with the revision, and kept at uninstall. */
  sharedCrds?: KubeObject[];
  /** Where objects came from, such as `manifests/app.yaml:12`, for messages. */
  origins?: ReadonlyMap<KubeObject, string>;
  /** The version that the content gives itself, as a chart does. */
  version?: string;
  /** Reported as an Event. */
  warnings?: string[];
  /** Rendered as an upgrade of something that another tool installed, so the upgrade hooks apply. */
  continues?: boolean;
  /** Objects of that installation which this rendering drops. They are pruned although they carry no owner. */
  supersedes?: ObjectRef[];
  memo?: Memo;
}

export interface SupplementInput<Memo = unknown> {
  /** The revision's objects. They are shared: copy one to change it. */
  objects: readonly KubeObject[];
  memo: Memo | undefined;
  /** The last `Supplement.state`, of this or an earlier revision. */
  state: unknown;
  now: Date;
}

export interface Supplement {
  /** The same objects in the same order, some of them filled in. */
  objects: KubeObject[];
  /** JSON. It is stored in a Secret before the objects are applied, and lasts until uninstall. */
  state: unknown;
  /** When to run again at the latest. */
  refreshAt?: Date;
}

export interface Target {
  name: string;
  /** The deployment's kind. Default: BundleDeployment. */
  deploymentKind?: string;
  /** `Rendering.namespace`. */
  namespace: string;
  cluster: KubeClient;
}

export interface RevisionOutcome<Memo = unknown> {
  /** Unique to the revision, also among deployments that have had this name. */
  id: string;
  operation: 'install' | 'upgrade' | 'rollback';
  /** A rollback carries the memo of the revision that it restores. */
  memo: Memo | undefined;
  /** Absent when the revision was installed. A revision that was installed can still fail, by staying unhealthy. */
  failure?: string;
}
