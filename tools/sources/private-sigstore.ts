import 'reflect-metadata';

import { KeyObject, createHash, sign, webcrypto } from 'node:crypto';

import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const ISSUER_OID = '1.3.6.1.4.1.57264.1.1';
const TIMESTAMPS_OID = '1.3.6.1.4.1.11129.2.4.2';
const MINUTE_MS = 60_000;

export interface KeylessOptions {
  subject: string;
  issuer: string;
  /** How long after the certificate was issued the log took the signature. It lives for ten minutes. */
  loggedAfterMs?: number;
  /** Makes the log's entry name another certificate, for the same key. */
  logsOtherCertificate?: boolean;
}

export interface PrivateSigstore {
  trustedRoot: string;
  /** The annotations of a layer of a `.sig` tag. */
  sign(payload: Buffer, options: KeylessOptions): Promise<Record<string, string>>;
}

const sha256 = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();
const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
  webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
const spkiOf = ({ publicKey }: webcrypto.CryptoKeyPair): Buffer =>
  KeyObject.from(publicKey).export({ type: 'spki', format: 'der' });
const signWith = ({ privateKey }: webcrypto.CryptoKeyPair, bytes: Buffer): Buffer =>
  sign('sha256', bytes, KeyObject.from(privateKey));

function integer(value: number, bytes: number): Buffer {
  return Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
}

const withLength = (content: Buffer, bytes = 2): Buffer => Buffer.concat([integer(content.length, bytes), content]);

/** An authority and a log in this process, because real keyless signing needs Sigstore's services. One key is both logs'. */
export async function createPrivateSigstore(): Promise<PrivateSigstore> {
  const [authority, log] = [await newKeys(), await newKeys()];
  const logId = sha256(spkiOf(log));
  // Long ago, as a certificate has expired by the time that anybody verifies.
  const issuedAt = Date.UTC(2024, 0, 1);
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'O=example.com, CN=The certificate authority of a private Sigstore',
    notBefore: new Date(issuedAt - MINUTE_MS),
    notAfter: new Date(Date.UTC(2049, 0, 1)),
    keys: authority,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 1, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });

  async function certify(keys: webcrypto.CryptoKeyPair, { subject, issuer }: KeylessOptions): Promise<string> {
    const create = (...more: x509.Extension[]): Promise<x509.X509Certificate> =>
      x509.X509CertificateGenerator.create({
        serialNumber: '01',
        issuer: root.subject,
        notBefore: new Date(issuedAt),
        notAfter: new Date(issuedAt + 10 * MINUTE_MS),
        publicKey: keys.publicKey,
        signingKey: authority.privateKey,
        signingAlgorithm: ALGORITHM,
        extensions: [
          new x509.SubjectAlternativeNameExtension([{ type: 'email', value: subject }], true),
          new x509.Extension(ISSUER_OID, false, Buffer.from(issuer)),
          ...more,
        ],
      });
    // RFC 6962: the log signs the certificate as it is without the timestamp. Both of its lengths take two bytes.
    const draft = Buffer.from((await create()).rawData);
    const toBeSigned = draft.subarray(4, 8 + draft.readUInt16BE(6));
    const [time, none] = [integer(issuedAt, 8), integer(0, 2)];
    const signed = Buffer.concat([
      none,
      time,
      integer(1, 2),
      sha256(spkiOf(authority)),
      withLength(toBeSigned, 3),
      none,
    ]);
    const timestamp = Buffer.concat([
      integer(0, 1),
      logId,
      time,
      none,
      Buffer.of(4, 3),
      withLength(signWith(log, signed)),
    ]);
    const octets = Buffer.concat([Buffer.of(4), withLength(withLength(withLength(timestamp)), 1)]);
    return (await create(new x509.Extension(TIMESTAMPS_OID, false, octets))).toString('pem');
  }

  const logs = [
    { logId: { keyId: logId.toString('base64') }, publicKey: { rawBytes: spkiOf(log).toString('base64') } },
  ];
  const certificateAuthorities = [{ certChain: { certificates: [{ rawBytes: root.toString('base64') }] } }];
  return {
    trustedRoot: JSON.stringify({ tlogs: logs, ctlogs: logs, certificateAuthorities }),
    async sign(payload, options) {
      const keys = await newKeys();
      const [certificate, signature] = [await certify(keys, options), signWith(keys, payload).toString('base64')];
      const logged = options.logsOtherCertificate ? await certify(keys, options) : certificate;
      const spec = {
        data: { hash: { algorithm: 'sha256', value: sha256(payload).toString('hex') } },
        signature: { content: signature, publicKey: { content: btoa(logged) } },
      };
      // In the order of canonical JSON, which is what the log signs.
      const Payload = {
        body: btoa(JSON.stringify({ apiVersion: '0.0.1', kind: 'hashedrekord', spec })),
        integratedTime: (issuedAt + (options.loggedAfterMs ?? MINUTE_MS)) / 1000,
        logID: logId.toString('hex'),
        logIndex: 1,
      };
      const SignedEntryTimestamp = signWith(log, Buffer.from(JSON.stringify(Payload))).toString('base64');
      return {
        'dev.cosignproject.cosign/signature': signature,
        'dev.sigstore.cosign/certificate': certificate,
        'dev.sigstore.cosign/bundle': JSON.stringify({ SignedEntryTimestamp, Payload }),
      };
    },
  };
}
