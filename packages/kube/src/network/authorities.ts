import { readFileSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { rootCertificates } from 'node:tls';

// Where Linux distributions and macOS keep their bundle.
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

let known: { settings: string; pem: string } | undefined;

/**
 * The authorities that this machine trusts, as PEM. Node by itself knows only those that it was built with, while
 * kubectl, git and a node's container runtime follow the system's store, SSL_CERT_FILE and SSL_CERT_DIR. As in
 * those programs, the store is read once.
 */
export function systemAuthorities(env: NodeJS.ProcessEnv = process.env): string {
  const settings = JSON.stringify([env.SSL_CERT_FILE, env.SSL_CERT_DIR, env.NODE_EXTRA_CA_CERTS]);
  if (known?.settings !== settings) known = { settings, pem: readAuthorities(env) };
  return known.pem;
}

function readAuthorities(env: NodeJS.ProcessEnv): string {
  const directories = env.SSL_CERT_DIR?.split(delimiter) ?? [];
  const files = [env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, ...BUNDLES, ...directories.flatMap(filesIn)];
  const certificates = [...rootCertificates, ...files.flatMap(certificatesIn)];
  return [...new Map(certificates.map((pem) => [pem.replace(/\s/g, ''), pem])).values()].join('\n');
}

function filesIn(directory: string): string[] {
  try {
    return readdirSync(directory).map((name) => join(directory, name));
  } catch {
    return [];
  }
}

function certificatesIn(file: string | undefined): string[] {
  try {
    return (file && readFileSync(file, 'latin1').match(CERTIFICATE)) || [];
  } catch {
    return [];
  }
}
