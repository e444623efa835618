import { promisify } from 'node:util';
import { gunzip, gunzipSync, gzip, gzipSync } from 'node:zlib';

import { STORE_LABEL, ownerLabels } from '@rukpak/api';
import { DamagedBlob, enforceLimit, type BlobId, type ChunkStore, type Limits } from '@rukpak/core';
import { SECRET, parseJson, stringifyJson, type KubeClient, type ObjectRef, type Secret } from '@rukpak/kube';
import { LRUCache } from 'lru-cache';

import { nextNumber, type Entry, type Ledger, type Revision } from './model.js';

const LEDGER_FORMAT = 1;
const LEDGER_BYTES = 900 * 1024;
// Below this, the trip to a pool thread costs more than the work.
const INLINE_BYTES = 64 * 1024;
const CACHED_JSON_BYTES = 16 * 1024 * 1024;

export function historyUploadId(deployment: string, number: number): BlobId {
  return { purpose: 'history', name: `${deployment}.${number}` };
}

const revisionId = (deployment: string, number: number): BlobId => ({
  purpose: 'revision',
  name: `${deployment}.${number}`,
});

/** Each deployment's ledger and revisions. It caches both, which is safe because a ledger write checks its version. */
export class RevisionStore {
  readonly #client: KubeClient;
  readonly #chunks: ChunkStore;
  readonly #ledgers = new Map<string, { ledger: Ledger; resourceVersion?: string }>();
  readonly #revisions = new LRUCache<string, Revision>({ maxSize: CACHED_JSON_BYTES });

  constructor(client: KubeClient, chunks: ChunkStore) {
    this.#client = client;
    this.#chunks = chunks;
  }

  get storedBytes(): number {
    const entries = [...this.#ledgers.values()].flatMap(({ ledger }) => ledger.entries);
    return entries.reduce((sum, { storedBytes = 0 }) => sum + storedBytes, 0);
  }

  async readLedger(deployment: string): Promise<Ledger> {
    const cached = this.#ledgers.get(deployment);
    if (cached) return cached.ledger;
    const secret = await this.#client.get<Secret>(this.#ledgerRef(deployment));
    const ledger = secret ? decodeLedger(secret) : { entries: [] };
    this.#ledgers.set(deployment, { ledger, resourceVersion: secret?.metadata.resourceVersion });
    return ledger;
  }

  /** Fails with 409 if somebody else has written since `readLedger`. */
  async writeLedger(deployment: string, ledger: Ledger): Promise<void> {
    const resourceVersion = this.#ledgers.get(deployment)?.resourceVersion;
    // If the reply is lost, only the server knows what the ledger says.
    this.#ledgers.delete(deployment);
    const { name, namespace } = this.#ledgerRef(deployment);
    const secret = {
      ...SECRET,
      metadata: { name, namespace, resourceVersion, labels: { ...ownerLabels(deployment), [STORE_LABEL]: 'ledger' } },
      type: 'core.rukpak.io/ledger',
      data: { ledger: encodeLedger(ledger).toString('base64') },
    };
    const written = await (resourceVersion ? this.#client.replace(secret) : this.#client.create(secret));
    this.#ledgers.set(deployment, { ledger, resourceVersion: written.metadata.resourceVersion });
  }

  /** Resolves with the stored size. The revision counts only once the ledger has an entry for it. */
  async writeRevision(deployment: string, number: number, revision: Revision, limits: Limits): Promise<number> {
    const json = stringifyJson(revision);
    const bytes = json.length < INLINE_BYTES ? gzipSync(json) : await promisify(gzip)(json, { level: 3 });
    enforceLimit(limits, 'storedBytes', bytes.length);
    await this.#chunks.put(revisionId(deployment, number), { bytes }, { labels: ownerLabels(deployment) });
    this.#revisions.set(revision.id, revision, { size: json.length });
    return bytes.length;
  }

  /** Undefined if it was deleted, by us or by accident. */
  async readRevision(deployment: string, entry: Entry): Promise<Revision | undefined> {
    if (!entry.storedBytes) return undefined;
    const cached = this.#revisions.get(entry.id);
    if (cached) return cached;
    const blob = await this.#chunks.get(revisionId(deployment, entry.number)).catch((error: unknown) => {
      if (!(error instanceof DamagedBlob)) throw error;
    });
    if (!blob) return undefined;
    const json = (await promisify(gunzip)(blob.bytes)).toString();
    const revision = parseJson(json) as Revision;
    if (revision.id !== entry.id) return undefined;
    this.#revisions.set(entry.id, revision, { size: json.length });
    return revision;
  }

  async deleteRevision(deployment: string, { id, number }: Pick<Entry, 'id' | 'number'>): Promise<void> {
    this.#revisions.delete(id);
    await this.#chunks.delete(revisionId(deployment, number));
  }

  /** Everything stored for a deployment, the ledger last. */
  async deleteAll(deployment: string): Promise<void> {
    const ledger = await this.readLedger(deployment);
    // A crash may have left the next revision stored but not entered.
    const uncommitted = { id: '', number: nextNumber(ledger), storedBytes: 1, keepsUpload: true };
    for (const entry of [...ledger.entries, uncommitted]) {
      if (entry.storedBytes) await this.deleteRevision(deployment, entry);
      if (entry.keepsUpload) await this.#chunks.delete(historyUploadId(deployment, entry.number));
    }
    this.forget(deployment);
    await this.#client.delete(this.#ledgerRef(deployment));
  }

  /** Drops the caches, for a deployment that is gone or that another shard now handles. */
  forget(deployment: string): void {
    for (const { id } of this.#ledgers.get(deployment)?.ledger.entries ?? []) this.#revisions.delete(id);
    this.#ledgers.delete(deployment);
  }

  #ledgerRef(deployment: string): ObjectRef {
    return { ...SECRET, namespace: this.#chunks.namespace, name: `rukpak.ledger.${deployment}` };
  }
}

function encodeLedger(ledger: Ledger): Buffer {
  for (let dropped = 0; ; dropped++) {
    const entries = ledger.entries.map((entry, index) => (index < dropped ? { ...entry, inputs: undefined } : entry));
    const bytes = gzipSync(stringifyJson({ format: LEDGER_FORMAT, ...ledger, entries }));
    if (bytes.length <= LEDGER_BYTES || dropped >= entries.length) return bytes;
  }
}

function decodeLedger({ metadata: { namespace, name }, data }: Secret): Ledger {
  let stored: Ledger & { format: number };
  try {
    stored = parseJson(gunzipSync(Buffer.from(data?.ledger ?? '', 'base64')).toString()) as typeof stored;
  } catch {
    throw new Error(`Secret ${namespace}/${name} is damaged: restore it, or delete it to start a new history`);
  }
  const { format, ...ledger } = stored;
  if (format > LEDGER_FORMAT)
    throw new Error(`Secret ${namespace}/${name} has format ${format}: upgrade to a release that reads it`);
  return ledger;
}
