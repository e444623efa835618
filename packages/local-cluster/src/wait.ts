import { setTimeout as delay } from 'node:timers/promises';

export interface WaitOptions {
  timeoutMs?: number;
  /** Ends the wait at once, with the signal's reason. */
  signal?: AbortSignal;
  /** Says how things stand, for the error after a timeout. */
  explain?: () => string | Promise<string>;
}

/** Polls until `check` gives something other than `undefined` or `false`, and returns that. */
export async function waitFor<T>(
  what: string,
  check: () => Promise<T | undefined | false> | T | undefined | false,
  { timeoutMs = 90_000, signal, explain }: WaitOptions = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 20; ; pause = Math.min(pause * 1.3, 200)) {
    signal?.throwIfAborted();
    const result = await check();
    if (result !== undefined && result !== false) return result;
    if (Date.now() > deadline) {
      throw new Error(`waited ${timeoutMs / 1000} s for ${what}${explain ? `: ${await explain()}` : ''}`);
    }
    await delay(pause);
  }
}
