import { setFlagsFromString } from 'node:v8';

let streams = 0;

/**
 * V8 answers a long run of short-lived strings by growing its young generation to 32 MB. Streaming gains nothing from
 * that, so it is held at its size for as long as `stream` runs.
 */
export async function withoutHeapGrowth<T>(stream: () => Promise<T>): Promise<T> {
  if (streams++ === 0) setFlagsFromString('--semi-space-growth-factor=1');
  try {
    return await stream();
  } finally {
    if (--streams === 0) setFlagsFromString('--semi-space-growth-factor=2');
  }
}
