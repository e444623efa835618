import { createHash, createPublicKey, type KeyObject } from 'node:crypto';

const ARMOR = /^-----BEGIN ([A-Z0-9 ]+)-----[ \t]*$([^]*?)^-----END \1-----/gm;
// As in a .pub file, or in allowed_signers after the principals. Options would narrow a key, so a line with any is no match.
const SSH_LINE = /^(?:(?!cert-authority)[^\s="]+\s+)?((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s|$)/;
// The first byte of a public-key packet, in each of its encodings.
const OPENPGP_KEY_TAGS = [0x98, 0x99, 0x9a, 0xc6];

export type PublicKey =
  | { kind: 'cosign'; bytes: Buffer; key: KeyObject }
  /** A keyring, which may hold several keys. */
  | { kind: 'OpenPGP'; bytes: Buffer }
  | { kind: 'SSH'; bytes: Buffer; type: string };

/** The public keys in a file, known by its content and not its name. Undefined if it holds anything else. */
export function parseKeys(file: Buffer): PublicKey[] | undefined {
  if (OPENPGP_KEY_TAGS.includes(file[0] ?? 0)) return [{ kind: 'OpenPGP', bytes: file }];
  const text = file.toString().replaceAll('\r\n', '\n');
  const blocks = [...text.matchAll(ARMOR)];
  const keys =
    blocks.length > 0
      ? blocks.map(([block, label = '', body = '']) => armoredKey(block, label, body))
      : text
          .split('\n')
          .map((line) => line.trim())
          .filter((line) => line !== '' && !line.startsWith('#'))
          .map(sshKey);
  return keys.length > 0 && keys.every((key) => key !== undefined) ? keys : undefined;
}

/** As ssh-keygen writes one. */
export function fingerprintOf(bytes: Buffer): string {
  return `SHA256:${createHash('sha256').update(bytes).digest('base64').replace(/=+$/, '')}`;
}

function armoredKey(block: string, label: string, body: string): PublicKey | undefined {
  if (label === 'PGP PUBLIC KEY BLOCK') {
    // gpgv reads only binary keyrings. Headers have a colon, and the checksum begins with "=".
    const lines = body.split('\n').filter((line) => !/^=|:/.test(line));
    const bytes = Buffer.from(lines.join(''), 'base64');
    return OPENPGP_KEY_TAGS.includes(bytes[0] ?? 0) ? { kind: 'OpenPGP', bytes } : undefined;
  }
  // Node would also derive a public key from a private one, or take it from a certificate.
  if (label !== 'PUBLIC KEY' && label !== 'RSA PUBLIC KEY') return undefined;
  try {
    const key = createPublicKey(block);
    return { kind: 'cosign', bytes: key.export({ type: 'spki', format: 'der' }), key };
  } catch {
    return undefined;
  }
}

function sshKey(line: string): PublicKey | undefined {
  const [, type, blob] = SSH_LINE.exec(line) ?? [];
  return type && blob ? { kind: 'SSH', bytes: Buffer.from(blob, 'base64'), type } : undefined;
}
