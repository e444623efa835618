import { setTimeout as delay } from 'node:timers/promises';

import type { KubeClient, ListOptions } from './client.js';
import { backoff, jitter } from './duration.js';
import { hasStatus } from './errors.js';
import type { Kind, KubeObject } from './objects.js';
import { watchEvents } from './watch.js';

export interface InformerOptions<T> extends Omit<ListOptions, 'signal'> {
  kind: Kind;
  /** What to keep of an object; undefined keeps nothing. The cache's memory is only what this returns. */
  project: (object: KubeObject) => T | undefined;
  /** `key` is `<namespace>/<name>`, or the name alone. A deletion has no `current`. */
  onChange?: (key: string, current: T | undefined, previous: T | undefined) => void;
  onError?: (error: unknown) => void;
  /** Reports every cached object as changed at about this interval. */
  resyncMs?: number;
  /** How long the server holds one watch open. Silence for much longer means that the connection is dead. */
  watchTimeoutMs?: number;
}

export function cacheKey({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** A cache of one kind, kept current by list and watch. It never gives up until it is stopped. */
export class Informer<T> {
  readonly #client: KubeClient;
  readonly #options: InformerOptions<T>;
  readonly #cache = new Map<string, { value: T; version: bigint }>();
  readonly #stopping = new AbortController();
  #version = 0n;
  #synced = false;
  #resync?: NodeJS.Timeout;

  constructor(client: KubeClient, options: InformerOptions<T>) {
    this.#client = client;
    this.#options = options;
  }

  /** False before the first list, and while a needed list fails. */
  get synced(): boolean {
    return this.#synced;
  }

  /** Resolves once the first list is in the cache, or the informer is stopped. */
  start(): Promise<void> {
    this.#scheduleResync();
    return new Promise((resolve) => void this.#run(resolve).finally(resolve));
  }

  stop(): void {
    this.#stopping.abort();
    clearTimeout(this.#resync);
  }

  get(key: string): T | undefined {
    return this.#cache.get(key)?.value;
  }

  values(): T[] {
    return Array.from(this.#cache.values(), ({ value }) => value);
  }

  /**
   * Puts the answer to our own write in the cache, so that the next reconcile does not act on what came before it.
   * An answer that the watch has passed is dropped: the object may since have been deleted.
   */
  observe(object: KubeObject): void {
    if (versionOf(object) > this.#version) this.#store(object);
  }

  async #run(onSynced: () => void): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted;) {
      const started = Date.now();
      try {
        if (!this.#synced) await this.#list();
        onSynced();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        // 410: the server has forgotten our position. 504: it is behind it, as after a restore. 404: the kind is gone.
        if (hasStatus(error, 404, 410, 504)) this.#synced = false;
        if (!hasStatus(error, 410)) this.#options.onError?.(error);
      }
      failures = Date.now() - started > 5000 ? 0 : failures + 1;
      if (failures > 0) await delay(backoff(failures, 100, 5000), undefined, { signal }).catch(() => undefined);
    }
  }

  async #list(): Promise<void> {
    const listed = new Set<string>();
    const options = { ...this.#options, signal: this.#stopping.signal };
    for await (const { items, resourceVersion } of this.#client.pages(this.#options.kind, options)) {
      const version = BigInt(resourceVersion || 0);
      // Versions only run backwards when etcd was restored, and then nothing cached is newer than the list.
      if (version < this.#version) for (const entry of this.#cache.values()) entry.version = 0n;
      this.#version = version;
      for (const object of items) {
        this.#store(object);
        if (this.#cache.has(cacheKey(object.metadata))) listed.add(cacheKey(object.metadata));
      }
    }
    for (const key of this.#cache.keys()) if (!listed.has(key)) this.#remove(key, this.#version);
    this.#synced = true;
  }

  async #watch(): Promise<void> {
    const { kind, watchTimeoutMs = 60_000 } = this.#options;
    const options = {
      ...this.#options,
      resourceVersion: String(this.#version),
      timeoutMs: jitter(watchTimeoutMs),
      signal: this.#stopping.signal,
    };
    await watchEvents(this.#client, kind, options, ({ type, object }) => {
      this.#version = versionOf(object);
      if (type === 'DELETED') this.#remove(cacheKey(object.metadata), this.#version, object);
      else if (type !== 'BOOKMARK') this.#store(object);
    });
  }

  #store(object: KubeObject): void {
    const key = cacheKey(object.metadata);
    const version = versionOf(object);
    const previous = this.#cache.get(key);
    if (previous && previous.version >= version) return;
    const value = this.#options.project(object);
    if (value === undefined) this.#cache.delete(key);
    else this.#cache.set(key, { value, version });
    if (value !== undefined || previous) this.#options.onChange?.(key, value, previous?.value);
  }

  #remove(key: string, version: bigint, last?: KubeObject): void {
    const previous = this.#cache.get(key);
    if (previous && previous.version > version) return;
    this.#cache.delete(key);
    const value = (last && this.#options.project(last)) ?? previous?.value;
    if (value !== undefined) this.#options.onChange?.(key, undefined, value);
  }

  #scheduleResync(): void {
    const { resyncMs, onChange } = this.#options;
    if (!resyncMs) return;
    this.#resync = setTimeout(() => {
      for (const [key, { value }] of this.#cache) onChange?.(key, value, value);
      this.#scheduleResync();
    }, jitter(resyncMs));
  }
}

// Within one resource, versions are increasing integers on every conformant API server.
function versionOf(object: KubeObject): bigint {
  return BigInt(object.metadata.resourceVersion || 0);
}
