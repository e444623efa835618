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
const armored = (label: string): string =>
  `-----BEGIN PGP ${label} KEY BLOCK-----\nComment: a\n\nmQAB\n=abcd\n-----END PGP ${label} KEY BLOCK-----\n`;

test.each([
  { file: 'two PEM keys with CRLF', text: (PEM + PEM).replaceAll('\n', '\r\n'), want: ['cosign', 'cosign'] },
  { file: 'an armored keyring', text: armored('PUBLIC'), want: ['OpenPGP'] },
  { file: 'a binary keyring', text: '\x99\x00\x01', want: ['OpenPGP'] },
  { file: 'SSH keys', text: `# team\n${SSH} ann@example.com\n\nbo@example.com ${SSH}\n`, want: ['SSH', 'SSH'] },
  { file: 'an SSH key that an option narrows', text: `bo valid-before="20200101" ${SSH}`, want: undefined },
  { file: 'an SSH authority', text: `cert-authority ${SSH}`, want: undefined },
  { file: 'a private key', text: PRIVATE, want: undefined },
  { file: 'a private key after a public one', text: PEM + PRIVATE, want: undefined },
  { file: 'a private keyring', text: armored('PRIVATE'), want: undefined },
  { file: 'nothing', text: '', want: undefined },
])('a file with $file gives $want', ({ text, want }) => {
  expect(parseKeys(Buffer.from(text, 'latin1'))?.map(({ kind }) => kind)).toEqual(want);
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
    parseKeys(bytes(text));
    expect(faultOfProvenance(text, { digest: 'sha256:1' })).toBeDefined();
  };
  fc.assert(fc.property(message, holds), SEEDED);
});
