import { createHash, createPublicKey, type KeyObject } from 'node:crypto';

import { decode } from '@rukpak/kube/internal';

import { isKeyring, splitKeyring } from './keyring.js';

const ARMOR = /^-----BEGIN ([A-Z0-9 ]+)-----$((?:(?!-----BEGIN )[^])*?)^-----END \1-----/gm;
const SSH_KEY = /((?:ssh|ecdsa|sk)-[\w@.-]{1,64})\s+(AAAA[A-Za-z0-9+/]+=*)/g;
// What may precede the key: nothing in a .pub file, and in allowed_signers the principals and the namespaces.
const SSH_PREFIX = /^(?:(?!cert-authority)[^\s="]+\s+(?:namespaces="(?:[\w@.-]+,)*git(?:,[\w@.-]+)*"\s+)?)?$/;

/** Each follows the name of the entry, and quotes nothing of it. */
const FAULTS = {
  unknown:
    'is not a public key: give one in PEM, as "gpg --export" writes it, or as in an SSH .pub file, or remove the entry',
  empty: 'is empty: put a public key in it, or remove the entry',
  private: 'holds a private key: give only the public key, and replace the pair if others can read this Secret',
  damaged: 'holds a key that is damaged or cut short: export it again',
  revocation: 'holds a revocation certificate: import that with gpg, and give what "gpg --export" then writes',
  joined: 'has two SSH keys on one line: give each a line of its own',
  narrowed: 'has an SSH key with an option that would not be enforced: remove every option but namespaces="git"',
};
type Fault = keyof typeof FAULTS;

export type PublicKey =
  | { kind: 'cosign'; bytes: Buffer; key: KeyObject }
  /** A keyring, which may hold several keys. */
  | { kind: 'OpenPGP'; bytes: Buffer }
  | { kind: 'SSH'; bytes: Buffer; type: string };

/** The public keys in a file, known by its content and not its name. No key is passed over in silence. */
export function parseKeys(file: Buffer): PublicKey[] | { fault: string } {
  const found = isKeyring(file) ? keyrings(file) : keysInText(decode(file).text);
  const fault = found.length === 0 ? 'empty' : found.find((each) => typeof each === 'string');
  return fault ? { fault: FAULTS[fault] } : found.filter((each) => typeof each !== 'string');
}

/** As ssh-keygen writes one. */
export function fingerprintOf(bytes: Buffer): string {
  return `SHA256:${createHash('sha256').update(bytes).digest('base64').replace(/=+$/, '')}`;
}

function keysInText(saved: string): (PublicKey | Fault)[] {
  const text = saved
    .split('\n')
    // This also drops the byte order mark of each file that was joined with `cat`.
    .map((line) => line.trim())
    .filter((line) => !line.startsWith('#'))
    .join('\n')
    // `cat` leaves no break after a file without a final newline.
    .replace(/^(-----END [A-Z0-9 ]+-----)[ \t\ufeff]*/gm, '$1\n');
  const armored = [...text.matchAll(ARMOR)].flatMap(([block, label = '', body = '']) =>
    armoredKeys(block, label, body),
  );
  const lines = text.replace(ARMOR, '').split('\n').filter(Boolean).map(keyOnLine);
  // Prose may stand between armored keys, as in a project's KEYS file.
  return [...armored, ...lines.filter((line) => armored.length === 0 || line !== 'unknown')];
}

function armoredKeys(block: string, label: string, body: string): (PublicKey | Fault)[] {
  if (label.includes('PRIVATE')) return ['private'];
  if (label === 'PGP PUBLIC KEY BLOCK') {
    // gpgv reads only binary keyrings. Headers have a colon, and the checksum begins with "=".
    const lines = body.split('\n').filter((line) => !/^=|:/.test(line));
    return keyrings(Buffer.from(lines.join(''), 'base64'));
  }
  // Node would also take a public key from a certificate.
  if (label !== 'PUBLIC KEY' && label !== 'RSA PUBLIC KEY') return ['unknown'];
  try {
    const key = createPublicKey(block);
    return [{ kind: 'cosign', bytes: key.export({ type: 'spki', format: 'der' }), key }];
  } catch {
    return ['damaged'];
  }
}

function keyrings(file: Buffer): (PublicKey | Fault)[] {
  const parts = splitKeyring(file);
  return typeof parts === 'string' ? [parts] : parts.map((bytes) => ({ kind: 'OpenPGP', bytes }));
}

/** For a line outside any whole armor. */
function keyOnLine(line: string): PublicKey | Fault {
  // gpg disarms the revocation certificate that it makes for each new key with this colon.
  if (line.startsWith(':-----BEGIN PGP')) return 'revocation';
  if (line.includes('-----BEGIN ')) return 'damaged';
  const [match, second] = line.matchAll(SSH_KEY);
  if (!match) return 'unknown';
  if (second) return 'joined';
  if (!SSH_PREFIX.test(line.slice(0, match.index))) return 'narrowed';
  const [, type = '', blob = ''] = match;
  return { kind: 'SSH', bytes: Buffer.from(blob, 'base64'), type };
}
