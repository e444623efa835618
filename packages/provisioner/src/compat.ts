import * as lifecycle from '@rukpak/lifecycle';
import * as revisions from '@rukpak/revisions';

/** @deprecated Import it from `@rukpak/lifecycle`. */
export const runningEntry = lifecycle.runningEntry;
/** @deprecated Import it from `@rukpak/lifecycle`. */
export type Entry = lifecycle.Entry;
/** @deprecated Import it from `@rukpak/lifecycle`. */
export type Ledger = lifecycle.Ledger;

/** @deprecated Import it from `@rukpak/revisions`. */
export const History = revisions.History;
/** @deprecated Import it from `@rukpak/revisions`. */
export const LABELLING = revisions.LABELLING;
/** @deprecated Import it from `@rukpak/revisions`. */
export const RevisionStore = revisions.RevisionStore;
/** @deprecated Import it from `@rukpak/revisions`. */
export const digestOf = revisions.digestOf;
/** @deprecated Import it from `@rukpak/revisions`. */
export const distinct = revisions.distinct;
/** @deprecated Import it from `@rukpak/revisions`. */
export const historyUploadId = revisions.historyUploadId;
/** @deprecated Import it from `@rukpak/revisions`. */
export const retentionPolicy = revisions.retentionPolicy;
/** @deprecated Import it from `@rukpak/revisions`. */
export const specDigest = revisions.specDigest;
/** @deprecated Import it from `@rukpak/revisions`. */
export const without = revisions.without;
/** @deprecated Import it from `@rukpak/revisions`. */
export type History = revisions.History;
/** @deprecated Import it from `@rukpak/revisions`. */
export type RevisionStore = revisions.RevisionStore;
/** @deprecated Import it from `@rukpak/revisions`. */
export type NewEntry = revisions.NewEntry;
/** @deprecated Import it from `@rukpak/revisions`. */
export type Revision = revisions.Revision;
/** @deprecated Import it from `@rukpak/revisions`. */
export type Storage = revisions.Storage;
