import { backoff } from './duration.js';

export interface Result {
  /** Run again after this long, unless an event comes first. */
  requeueAfterMs?: number;
}

export interface WorkQueueOptions {
  /** A throw is retried with backoff. */
  reconcile: (key: string) => Promise<Result | undefined>;
  concurrency: number;
  onError?: (key: string, error: unknown) => void;
  firstRetryMs?: number;
  longestRetryMs?: number;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs one reconcile per key at a time. Keys added meanwhile collapse into one more run. */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #ready = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #addedWhileRunning = new Set<string>();
  readonly #failures = new Map<string, number>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #started = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#ready.size;
  }

  get active(): number {
    return this.#running.size;
  }

  add(key: string): void {
    (this.#running.has(key) ? this.#addedWhileRunning : this.#ready).add(key);
    // Deferred, so that one batch of events is all in the caches before anything reads them.
    queueMicrotask(() => this.#dispatch());
  }

  /** Keys only collect until this is called, which lets the caches sync first. */
  start(): void {
    this.#started = true;
    this.#dispatch();
  }

  /** Starts nothing more, and resolves when the running reconciles have ended. */
  async drain(): Promise<void> {
    this.#started = false;
    await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #dispatch(): void {
    for (const key of this.#ready) {
      if (!this.#started || this.#running.size >= this.#options.concurrency) return;
      this.#ready.delete(key);
      this.#running.set(
        key,
        Promise.resolve(key)
          .then(() => this.#run(key))
          .finally(() => this.#finish(key)),
      );
    }
  }

  async #run(key: string): Promise<void> {
    const { reconcile, onError, firstRetryMs = 100, longestRetryMs = 30_000 } = this.#options;
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    try {
      const result = await reconcile(key);
      this.#failures.delete(key);
      if (result?.requeueAfterMs !== undefined) this.#addAfter(key, result.requeueAfterMs);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#addAfter(key, backoff(failures, firstRetryMs, longestRetryMs));
      onError?.(key, error);
    }
  }

  #finish(key: string): void {
    this.#running.delete(key);
    if (this.#addedWhileRunning.delete(key)) this.#ready.add(key);
    this.#dispatch();
  }

  #addAfter(key: string, milliseconds: number): void {
    const wait = Math.min(Math.max(milliseconds, 0), LONGEST_TIMER_MS);
    this.#timers.set(
      key,
      setTimeout(() => this.add(key), wait),
    );
  }
}
