import { createHash } from 'node:crypto';

import type { BundleDeploymentSpec } from '@rukpak/api';
import { templateHash } from '@rukpak/core';
import type { HookEvent, Removable } from '@rukpak/engine';
import { isRecord, keyOf, refOf, stringifyJson, type KubeObject, type ObjectRef } from '@rukpak/kube';

export type HookProgress = Partial<Record<HookEvent, number>>;

/** What a revision installs. It never changes once stored. */
export interface Revision {
  /** Equal to its entry's. */
  id: string;
  namespace: string;
  objects: KubeObject[];
  hooks: KubeObject[];
  /** Objects of earlier revisions that this one drops. Carrying them makes the newest revision the whole inventory. */
  leftovers: Removable[];
  /** Dropped too, but left for a later revision to prune: a failed hook, whose logs say why. */
  spared: ObjectRef[];
  /** Keys of objects that were there before us. They are not ours to delete until the revision is installed. */
  inherited: string[];
  memo?: unknown;
}

/** How far a revision has come. */
export interface Entry {
  number: number;
  id: string;
  operation: 'install' | 'upgrade' | 'rollback';
  /** `withdrawn`: a first install that lost an object to somebody else, and gives up the rest. */
  state: 'applying' | 'installed' | 'failed' | 'withdrawn';
  createdAt: string;
  bundle: string;
  generation: number;
  /** Of the content, the resolved config and the target. */
  inputDigest: string;
  /** What to write back in order to return here. Dropped from old entries if the ledger outgrows its Secret. */
  inputs?: Pick<BundleDeploymentSpec, 'template' | 'config'>;
  /** The compressed size of the revision; absent once it is deleted. */
  storedBytes?: number;
  /** An upload cannot be fetched again, so a copy stays as long as the entry does. */
  keepsUpload?: boolean;
  pruned?: boolean;
  /** Not yet healthy, under `rollback.unhealthyAfter`. */
  onProbation?: boolean;
  hooks?: HookProgress;
  failure?: string;
  /** For a rollback, the revision that it restores. */
  restores?: number;
  /** For a revision taken over from RukPak: the `specDigest` under which it stands without a render. */
  pinnedTo?: string;
}

/** The one mutable record of a deployment. Writing it commits a revision. */
export interface Ledger {
  /** Oldest first. The last one is what the cluster is being made to match. */
  entries: Entry[];
  /** CRDs that were created before any revision held them. */
  prerequisites?: ObjectRef[];
  /** The format's own, such as certificates. */
  supplement?: unknown;
  uninstallHooks?: HookProgress;
  /** The objects have been removed, so revisions that are missing now were not lost. */
  uninstalled?: boolean;
}

export function runningEntry({ entries }: Ledger): Entry | undefined {
  return entries.findLast(({ state }) => state === 'installed');
}

/** Where a failure of the newest revision would go back to. */
export function lastGoodEntry({ entries }: Ledger): Entry | undefined {
  return entries
    .slice(0, -1)
    .findLast((entry) => entry.state === 'installed' && !entry.onProbation && entry.storedBytes);
}

/** The failed revision that is the newest, or that the newest undoes. */
export function failedEntry({ entries }: Ledger): Entry | undefined {
  const attempt = entries.at(entries.at(-1)?.operation === 'rollback' ? -2 : -1);
  return attempt?.state === 'failed' ? attempt : undefined;
}

export function nextNumber({ entries }: Ledger): number {
  return (entries.at(-1)?.number ?? 0) + 1;
}

/** Everything that may exist because of this revision or an earlier one, and so is ours to delete. */
export function inventoryOf(entry: Entry, revision: Revision): Removable[] {
  const refs: Removable[] = [
    ...[...revision.objects, ...revision.hooks].map(refOf),
    ...revision.spared,
    ...(entry.pruned ? [] : revision.leftovers),
  ];
  if (entry.state === 'installed') return distinct(refs);
  const inherited = new Set(revision.inherited);
  return distinct(refs).filter((ref) => !ref.unlabelled && !inherited.has(keyOf(ref)));
}

export function without<T extends ObjectRef>(refs: readonly T[], excluded: readonly ObjectRef[]): T[] {
  const keys = new Set(excluded.map(keyOf));
  return refs.filter((ref) => !keys.has(keyOf(ref)));
}

export function distinct<T extends ObjectRef>(refs: readonly T[]): T[] {
  return [...new Map(refs.map((ref) => [keyOf(ref), ref])).values()];
}

/** Stored in ledgers, so it must never change. The order of keys does not count. */
export function digestOf(...inputs: unknown[]): string {
  const sorted = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(sorted);
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.keys(value)
        .sort()
        .map((key) => [key, sorted(value[key])]),
    );
  };
  return createHash('sha256')
    .update(stringifyJson(sorted(inputs)))
    .digest('hex');
}

export function specDigest({ template, config }: BundleDeploymentSpec): string {
  return digestOf(templateHash(template), config);
}
