import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const CLOCK_SKEW_MS = 5 * 60_000;

/** PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface CertificateRequest {
  /** A `peer` is both a server and a client. */
  usage: 'authority' | 'server' | 'client' | 'peer';
  commonName: string;
  /** A client's group, to Kubernetes. */
  organization?: string;
  /** DNS names and IP addresses. */
  hosts?: string[];
  notAfter: Date;
  /** Self-signed without one. */
  issuer?: KeyPair;
}

export async function issueCertificate(request: CertificateRequest): Promise<KeyPair> {
  // Loaded on demand: most processes never issue a certificate.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');

  const { usage, commonName, organization, hosts = [], notAfter, issuer } = request;
  const key = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .toString();
  const signer = createPrivateKey(issuer?.key ?? key).export({ type: 'pkcs8', format: 'der' });
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const subject = new x509.Name([{ CN: [commonName.slice(0, 64)] }, ...(organization ? [{ O: [organization] }] : [])]);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const purposes = { server: [serverAuth], client: [clientAuth], peer: [serverAuth, clientAuth] };
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));

  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    subject,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : subject,
    notBefore: new Date(Date.now() - CLOCK_SKEW_MS),
    notAfter,
    publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', signer, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(usage === 'authority', undefined, true),
      new x509.KeyUsagesExtension(usage === 'authority' ? digitalSignature | keyCertSign : digitalSignature, true),
      // Key identifiers let a verifier tell apart an old and a new authority of the same name.
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(
        issuer ? new x509.X509Certificate(issuer.cert).publicKey : publicKey,
      ),
      ...(usage === 'authority' ? [] : [new x509.ExtendedKeyUsageExtension(purposes[usage])]),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  return { cert: `${certificate.toString('pem')}\n`, key };
}
