import { createHmac, timingSafeEqual } from 'node:crypto';

import type { Secret } from '@rukpak/kube';

/** Authenticates the records in a team's namespace, where others than we can write Secrets. */
export class RecordSeal {
  readonly #key: Buffer;

  constructor(key: Buffer) {
    this.#key = key;
  }

  /** What to store under the key `seal`, beside this value. It holds for that Secret's namespace and name only. */
  of({ namespace, name }: { namespace?: string; name: string }, value: string): string {
    return createHmac('sha256', this.#key).update(`${namespace}/${name}\n${value}`).digest('base64');
  }

  isIntact({ metadata, data }: Secret, key: string): boolean {
    const [found, expected] = [Buffer.from(data?.seal ?? ''), Buffer.from(this.of(metadata, data?.[key] ?? ''))];
    return found.length === expected.length && timingSafeEqual(found, expected);
  }
}
