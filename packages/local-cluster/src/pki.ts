import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { issueCertificate, type CertificateRequest, type KeyPair } from '@rukpak/kube';

import { LOOPBACK } from './ports.js';

const LIFETIME_MS = 10 * 365 * 24 * 3600_000;

export interface StoredKeyPair extends KeyPair {
  certFile: string;
  keyFile: string;
}

export type Pki = Record<
  'authority' | 'server' | 'etcd' | 'admin' | 'controllers' | 'frontProxyAuthority' | 'frontProxy' | 'serviceAccounts',
  StoredKeyPair
>;

/** Issues what the directory lacks, so that a kubeconfig from an earlier run stays valid. */
export async function ensurePki(directory: string): Promise<Pki> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const ensure = async (
    name: string,
    request: Omit<CertificateRequest, 'notAfter' | 'commonName'>,
  ): Promise<StoredKeyPair> => {
    const certFile = join(directory, `${name}.crt`);
    const keyFile = join(directory, `${name}.key`);
    if (!existsSync(certFile)) {
      const issued = await issueCertificate({
        ...request,
        commonName: name,
        notAfter: new Date(Date.now() + LIFETIME_MS),
      });
      await writeFile(keyFile, issued.key, { mode: 0o600 });
      await writeFile(certFile, issued.cert);
    }
    return { certFile, keyFile, cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
  };

  const authority = await ensure('local-cluster-ca', { usage: 'authority' });
  const frontProxyAuthority = await ensure('front-proxy-ca', { usage: 'authority' });
  const superuser = { usage: 'client', organization: 'system:masters', issuer: authority } as const;
  return {
    authority,
    frontProxyAuthority,
    server: await ensure('server', { usage: 'server', hosts: [LOOPBACK, 'localhost'], issuer: authority }),
    etcd: await ensure('etcd', { usage: 'peer', hosts: [LOOPBACK], issuer: authority }),
    admin: await ensure('admin', superuser),
    controllers: await ensure('kube-controller-manager', superuser),
    frontProxy: await ensure('front-proxy', { usage: 'client', issuer: frontProxyAuthority }),
    serviceAccounts: await ensure('service-accounts', { usage: 'server' }),
  };
}
