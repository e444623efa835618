import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** Headers with `<algorithm>=<hex>`, the HMAC of the body: GitHub and Gitea, Bitbucket, and the generic one. */
const SIGNED = ['x-hub-signature-256', 'x-hub-signature', 'x-signature'];
/** Gitea's own, with the hex of a SHA-256 HMAC alone. */
const SIGNED_BARE = ['x-gitea-signature'];
/** Headers with the token itself: GitLab, and Harbor. */
const BEARING = ['x-gitlab-token', 'authorization'];

/** Takes in a body piece by piece, so that none is held in memory. */
export interface Verifier {
  update(chunk: Buffer): void;
  /** Whether any of the headers proves knowledge of the token. */
  isGenuine(): boolean;
}

export function verifierFor(headers: IncomingHttpHeaders, token: Buffer): Verifier {
  const textOf = (name: string): string => String(headers[name] ?? '');
  const signatures = [...SIGNED.map(textOf), ...SIGNED_BARE.map((name) => `sha256=${textOf(name)}`)].flatMap((text) => {
    const [, algorithm, hex] = /^(sha1|sha256|sha512)=([0-9a-f]+)$/.exec(text.toLowerCase()) ?? [];
    return algorithm && hex ? [{ hmac: createHmac(algorithm, token), claimed: Buffer.from(hex, 'hex') }] : [];
  });
  return {
    update: (chunk) => signatures.forEach(({ hmac }) => hmac.update(chunk)),
    isGenuine: () =>
      signatures.some(({ hmac, claimed }) => isEqual(hmac.digest(), claimed)) ||
      BEARING.some((name) => isEqual(Buffer.from(textOf(name), 'latin1'), token)),
  };
}

/** In a time that tells nothing of either's bytes or length. */
function isEqual(a: Buffer, b: Buffer): boolean {
  return timingSafeEqual(createHash('sha256').update(a).digest(), createHash('sha256').update(b).digest());
}
