import { ownerLabels } from '@rukpak/api';
import type { ChunkStore, Limits } from '@rukpak/core';
import type { Removable } from '@rukpak/engine';

import {
  failedEntry,
  inventoryOf,
  lastGoodEntry,
  nextNumber,
  runningEntry,
  type Entry,
  type Ledger,
  type Revision,
} from './model.js';
import { historyUploadId, type RevisionStore } from './store.js';

const HISTORY_LENGTH = 10;

export type NewEntry = Omit<Entry, 'number' | 'id' | 'createdAt' | 'storedBytes' | 'keepsUpload'>;

export interface Storage {
  revisions: RevisionStore;
  store: ChunkStore;
}

/** One deployment's ledger, open for the length of a reconcile. Every change is stored before it shows here. */
export class History {
  readonly #storage: Storage;
  readonly #deployment: string;
  #ledger: Ledger;

  private constructor(storage: Storage, deployment: string, ledger: Ledger) {
    this.#storage = storage;
    this.#deployment = deployment;
    this.#ledger = ledger;
  }

  static async open(storage: Storage, deployment: string): Promise<History> {
    return new History(storage, deployment, await storage.revisions.readLedger(deployment));
  }

  get ledger(): Ledger {
    return this.#ledger;
  }

  get latest(): Entry | undefined {
    return this.#ledger.entries.at(-1);
  }

  revisionOf(entry: Entry | undefined): Promise<Revision | undefined> {
    return entry ? this.#storage.revisions.readRevision(this.#deployment, entry) : Promise.resolve(undefined);
  }

  /** The newest revision that is still stored. It is the latest unless somebody has deleted our Secrets. */
  async newestStored(): Promise<{ entry: Entry; revision: Revision } | undefined> {
    for (const entry of this.#ledger.entries.toReversed()) {
      const revision = await this.revisionOf(entry);
      if (revision) return { entry, revision };
    }
    return undefined;
  }

  async inventory(): Promise<Removable[]> {
    const newest = await this.newestStored();
    return newest ? inventoryOf(newest.entry, newest.revision) : [];
  }

  async change(changes: Partial<Ledger>): Promise<void> {
    const ledger = { ...this.#ledger, ...changes };
    await this.#storage.revisions.writeLedger(this.#deployment, ledger);
    this.#ledger = ledger;
  }

  async changeLatest(changes: Partial<Entry>): Promise<Entry> {
    const entry = { ...this.latest, ...changes } as Entry;
    await this.change({ entries: this.#ledger.entries.with(-1, entry) });
    return entry;
  }

  /** Stores the revision, then enters it. Nothing of it may be applied before this resolves. */
  async append(fields: NewEntry, revision: Revision, limits: Limits): Promise<void> {
    const number = nextNumber(this.#ledger);
    const storedBytes = await this.#storage.revisions.writeRevision(this.#deployment, number, revision, limits);
    const keepsUpload = await this.#copyUpload(fields, number);
    const entry = { ...fields, number, id: revision.id, createdAt: new Date().toISOString(), storedBytes, keepsUpload };
    await this.change({ entries: [...this.#ledger.entries, entry] });
  }

  /** Deletes the revisions that nothing can go back to, and the oldest entries. */
  async tidy(): Promise<void> {
    const { revisions, store } = this.#storage;
    const { entries } = this.#ledger;
    const beingUndone = this.latest?.state === 'applying' ? failedEntry(this.#ledger) : undefined;
    const needed = [this.latest, runningEntry(this.#ledger), lastGoodEntry(this.#ledger), beingUndone];
    const retired = entries.filter((entry) => entry.storedBytes && !needed.includes(entry));
    const dropped = entries.slice(0, -HISTORY_LENGTH).filter((entry) => !needed.includes(entry));
    if (retired.length + dropped.length === 0) return;

    for (const entry of retired) await revisions.deleteRevision(this.#deployment, entry);
    for (const { number } of dropped.filter((entry) => entry.keepsUpload))
      await store.delete(historyUploadId(this.#deployment, number));
    const kept = entries.filter((entry) => !dropped.includes(entry));
    await this.change({
      entries: kept.map((entry) => (retired.includes(entry) ? { ...entry, storedBytes: undefined } : entry)),
    });
  }

  async #copyUpload({ inputs, bundle, restores }: NewEntry, number: number): Promise<true | undefined> {
    if (inputs?.template.spec.source.type !== 'upload') return undefined;
    const { store } = this.#storage;
    const upload = await store.get(
      restores ? historyUploadId(this.#deployment, restores) : { purpose: 'upload', name: bundle },
    );
    if (!upload) return undefined;
    await store.put(historyUploadId(this.#deployment, number), upload, { labels: ownerLabels(this.#deployment) });
    return true;
  }
}
