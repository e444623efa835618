import type { Rendering } from '@rukpak/core';
import { Failure } from '@rukpak/kube';

// A chart may have looked at the cluster, so neither its output nor its refusal holds for ever.
const LIFETIME_MS = 60_000;

/** One rendering that has not become a revision. A blocked upgrade is looked at on every event, and rendered once. */
export class RenderCache {
  #kept?: { rendering: Promise<Rendering>; expires: number };

  /** `key` stands for all that the rendering depends on. */
  constructor(readonly key: string) {}

  recall(): Promise<Rendering> | undefined {
    if (this.#kept && Date.now() >= this.#kept.expires) this.#kept = undefined;
    return this.#kept?.rendering;
  }

  /** A failure is kept only if the same input would fail again. */
  keep(rendering: Promise<Rendering>): void {
    const keep = (): void => void (this.#kept = { rendering, expires: Date.now() + LIFETIME_MS });
    rendering.then(keep, (error: unknown) => Failure.from(error).retry === 'onChange' && keep());
  }
}
