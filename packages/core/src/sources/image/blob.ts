import { createHash } from 'node:crypto';

import { CutOff, metered, type ByteStream } from '../../archive/byte-stream.js';
import { InvalidInput } from '../../failure.js';
import { algorithmOf, digestMismatch, type Descriptor } from './manifest.js';
import type { RegistrySession } from './registry-session.js';

/**
 * Streams a blob to `consume`, and returns its result only if the digest holds. The digest is checked even when
 * `consume` fails: only then is it known whether the content is bad for good, or the download was.
 */
export async function readBlob<T>(
  session: RegistrySession,
  { digest, size }: Descriptor,
  consume: (bytes: ByteStream) => Promise<T>,
): Promise<T> {
  const { body } = await session.get(`blobs/${digest}`);
  const hash = createHash(algorithmOf(digest));
  let broken: unknown;

  async function* hashed(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of metered(body, refuseExcess)) {
        hash.update(chunk);
        yield chunk;
      }
    } catch (error) {
      broken = error;
    }
  }
  function refuseExcess(total: number): void {
    if (total > size) throw digestMismatch('a layer', digest, `more than its ${size} bytes`);
  }

  const chunks = hashed();
  // Without a return(), so that the rest can still be read after the consumer has stopped.
  const [outcome] = await Promise.allSettled([
    consume({ [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) }),
  ]);
  while (!(await chunks.next()).done);
  if (broken) throw broken;
  const actual = `${algorithmOf(digest)}:${hash.digest('hex')}`;
  if (actual !== digest) throw digestMismatch('a layer', digest, actual);

  if (outcome.status === 'fulfilled') return outcome.value;
  throw outcome.reason instanceof CutOff ? new InvalidInput(outcome.reason.message) : outcome.reason;
}
