import { createHash } from 'node:crypto';

/** A repeatable stream of choices. Each concurrent activity has its own, so timing cannot change what another draws. */
export class Random {
  readonly #stream: string;
  #draws = 0;

  constructor(seed: number, stream: string) {
    this.#stream = `${seed}/${stream}`;
  }

  /** At least 0 and below 1. */
  fraction(): number {
    return createHash('sha256').update(`${this.#stream}/${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + this.fraction() * (most - least);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.fraction() * choices.length)] as T;
  }

  weighted<T extends string>(weights: Record<T, number>): T {
    const entries = Object.entries(weights) as [T, number][];
    return this.pick(entries.flatMap(([choice, weight]) => Array<T>(weight).fill(choice)));
  }
}
