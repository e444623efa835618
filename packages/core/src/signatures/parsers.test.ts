import { generateKeyPairSync } from 'node:crypto';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { splitCommit, splitTag } from './git-objects.js';
import { matcherOf } from './identities.js';
import { parseKeys } from './keys.js';
import { faultOfProvenance } from './provenance.js';

const SEEDED = { seed: 17, numRuns: 100 };
const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const PEM = pair.publicKey.export({ type: 'spki', format: 'pem' }).toString();
const PRIVATE = pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
const SSH = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5';
// Packets whose bodies stand for keys. The second has the newer framing.
const [KEY, KEY_AGAIN, OTHER_KEY, SECRET_KEY, REVOCATION] = [
  '\x99\x00\x01a',
  '\xc6\x01a',
  '\x98\x01b',
  '\x94\x01a',
  '\x88\x02\x04\x20',
];
const armored = (packets: string, label = 'PUBLIC'): string =>
  `-----BEGIN PGP ${label} KEY BLOCK-----\nComment: a\n\n${btoa(packets)}\n=abcd\n-----END PGP ${label} KEY BLOCK-----\n`;
const parsed = (file: Buffer): string => {
  const keys = parseKeys(file);
  return 'fault' in keys ? keys.fault : keys.map(({ kind }) => kind).join();
};

test.each([
  { file: 'two PEM keys with CRLF', text: (PEM + PEM).replaceAll('\n', '\r\n'), want: 'cosign,cosign' },
  {
    file: 'armor joined without a newline',
    text: PEM.trim() + armored(KEY).trim() + PEM,
    want: 'cosign,OpenPGP,cosign',
  },
  { file: 'keys of every kind', text: `${PEM}${SSH}\n${armored(KEY)}`, want: 'cosign,OpenPGP,SSH' },
  { file: 'prose around a key', text: `pub rsa4096\nuid Ann\n\n${armored(KEY)}the end`, want: 'OpenPGP' },
  {
    file: 'a key that is commented out',
    text: `${armored(KEY).replace(/^/gm, '# ')}\n# ${SSH}\n${PEM}`,
    want: 'cosign',
  },
  { file: 'a binary keyring', text: KEY + OTHER_KEY, want: 'OpenPGP' },
  { file: 'long packets', text: `\xc6\xc0\x01${'a'.repeat(193)}\xc6\xff\0\0\0\x01b\x9a\0\0\0\x01c`, want: 'OpenPGP' },
  { file: 'a key twice', text: KEY + OTHER_KEY + KEY_AGAIN + REVOCATION, want: 'OpenPGP,OpenPGP' },
  { file: 'SSH keys', text: `# team\n${SSH} ann@example.com\n\nbo@example.com ${SSH}\n`, want: 'SSH,SSH' },
  { file: 'an SSH key for git', text: `bo namespaces="git" ${SSH}\nbo namespaces="file,git" ${SSH}`, want: 'SSH,SSH' },
])('a file with $file gives $want', ({ text, want }) => {
  expect(parsed(Buffer.from(text, 'latin1'))).toBe(want);
});

test.each([
  { file: 'an SSH key that expires', text: `bo valid-before="20200101" ${SSH}`, want: 'an option' },
  {
    file: 'an SSH key for git that expires',
    text: `bo namespaces="git",valid-before="2020" ${SSH}`,
    want: 'an option',
  },
  { file: 'an SSH key for files', text: `bo namespaces="file" ${SSH}`, want: 'an option' },
  { file: 'an SSH key for all but git', text: `bo namespaces="*,!git" ${SSH}`, want: 'an option' },
  { file: 'an SSH authority', text: `cert-authority ${SSH}`, want: 'an option' },
  { file: 'SSH keys joined without a newline', text: `${SSH} ann@laptop${SSH}`, want: 'two SSH keys' },
  { file: 'a private key', text: PRIVATE, want: 'a private key' },
  { file: 'a private key after a public one', text: PEM + PRIVATE, want: 'a private key' },
  { file: 'a private keyring', text: armored(SECRET_KEY, 'PRIVATE'), want: 'a private key' },
  { file: 'a binary private keyring', text: SECRET_KEY, want: 'a private key' },
  { file: 'a binary private keyring after a public one', text: KEY + SECRET_KEY, want: 'a private key' },
  { file: 'a revocation certificate', text: armored(REVOCATION), want: 'a revocation' },
  { file: 'a binary one after a user ID', text: `${KEY}\xb4\x03Ann${REVOCATION}`, want: 'a revocation' },
  { file: 'a disarmed one after its key', text: `${armored(KEY)}:${armored(REVOCATION)}`, want: 'a revocation' },
  { file: 'a key without its end', text: `${PEM.slice(0, 60)}\n${PEM}`, want: 'cut short' },
  { file: 'half a packet', text: `${KEY}\x99\x01`, want: 'cut short' },
  { file: 'armor after a binary keyring', text: KEY + armored(KEY), want: 'damaged' },
  { file: 'a key that is still in base64', text: btoa(PEM), want: 'not a public key' },
  { file: 'nothing', text: '', want: 'is empty' },
])('a file with $file is refused for "$want"', ({ text, want }) => {
  expect(parsed(Buffer.from(text, 'latin1'))).toContain(want);
});

test.each<[string, (text: string) => Buffer]>([
  ['with a byte order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['as UTF-16, as PowerShell redirects', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['indented', (text) => Buffer.from(text.replace(/^/gm, '  '))],
])('keys may be saved %s', (_, save) => {
  expect([PEM, armored(KEY), SSH].map((text) => parsed(save(text)))).toEqual(['cosign', 'OpenPGP', 'SSH']);
});

test.each([
  ['ann@example.com', 'ann@example.com', true],
  ['ann@example.com', 'ann@example.com.evil.test', false],
  ['ann@example.com', 'joann@example.com', false],
  ['ann@example.com', 'ann@exampleXcom', false],
  ['^.*@example\\.com', 'ann@example.com', true],
  ['^.*@example\\.com', 'ann@example.com.evil.test', false],
  ['^ann@example\\.com|bo@example\\.com', 'jumbo@example.com', false],
])('the identity %s against %s: %s', async (value, text, want) => {
  expect((await matcherOf(value, 'subject'))(text)).toBe(want);
});

test.each([
  { signed: 'name: web\nversion: 1.10\n...\nfiles:\n  a.tgz: sha256:1\n', want: undefined },
  { signed: 'name: web\nversion: 1.1\n...\nfiles:\n  a.tgz: sha256:1\n', want: 'version "1.1"' },
  { signed: 'name: db\nversion: 1.10\n...\nfiles:\n  a.tgz: sha256:1\n', want: 'the chart "db"' },
  { signed: 'name: web\nversion: 1.10\nfiles:\n  a.tgz: sha256:1\n', want: 'another archive' },
])('provenance $signed: $want', ({ signed, want }) => {
  const fault = faultOfProvenance(signed, { digest: 'sha256:1', name: 'web', version: '1.10' });
  expect(fault).toEqual(want && expect.stringContaining(want));
});

const SIGNATURE = '-----BEGIN PGP SIGNATURE-----\n\nabcd\n-----END PGP SIGNATURE-----\n';
const piece = fc.oneof(
  fc.constantFrom('\n', 'gpgsig ', 'tag other\n', ' ', SIGNATURE),
  fc.string({ unit: 'binary-ascii' }),
  fc.constant('\xff\xc3'),
);
const message = fc.array(piece).map((pieces) => `${pieces.join('')}\n`);
const bytes = (text: string): Buffer => Buffer.from(text, 'latin1');

test('a commit is parted at its header, whatever its message holds', () => {
  const header = `gpgsig ${SIGNATURE.trimEnd().replaceAll('\n', '\n ')}\n`;
  const holds = (text: string): void => {
    expect(splitCommit(bytes(`tree 1\n\n${text}`))).toBeUndefined();
    expect(splitCommit(bytes(`tree 1\n${header}\n${text}`))).toEqual({
      signature: bytes(SIGNATURE),
      data: bytes(`tree 1\n\n${text}`),
    });
  };
  fc.assert(fc.property(message, holds), SEEDED);
});

test('a tag is parted at its last signature, and named by its header', () => {
  const holds = (text: string): void => {
    const data = `object 1\ntype commit\ntag v1\n\n${text}`;
    expect(splitTag(bytes(data + SIGNATURE))).toEqual({
      signature: bytes(SIGNATURE),
      data: bytes(data),
      object: '1',
      name: 'v1',
    });
  };
  fc.assert(fc.property(message, holds), SEEDED);
});

test('no text makes a parser throw', () => {
  const holds = (text: string): void => {
    for (const start of ['', KEY]) parseKeys(bytes(start + text));
    expect(faultOfProvenance(text, { digest: 'sha256:1' })).toBeDefined();
  };
  fc.assert(fc.property(message, holds), SEEDED);
});
