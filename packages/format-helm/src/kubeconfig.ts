import type { KubeClient } from '@rukpak/kube';
import { systemAuthorities } from '@rukpak/kube/internal';

/** A self-contained kubeconfig with which another program acts exactly as this client does. */
export async function kubeconfigFor({ transport: { connection }, impersonating }: KubeClient): Promise<string> {
  const { authorization = '', ca, cert, key } = await connection.credentials();
  const base64 = (pem?: string): string | undefined => pem && Buffer.from(pem).toString('base64');
  const basic = /^Basic (.+)/.exec(authorization)?.[1];
  const [username, password] = basic ? Buffer.from(basic, 'base64').toString().split(/:(.*)/s) : [];
  const other = impersonating ? undefined : connection.impersonateAs;
  // The program gets none of our environment, so the proxy and the authorities that it names are spelled out.
  const authorities = ca ?? (connection.server.startsWith('https:') ? systemAuthorities() : undefined);
  const cluster = {
    server: connection.server,
    'tls-server-name': connection.tlsServerName,
    'proxy-url': connection.proxyUrl,
    ...(connection.skipTlsVerify
      ? { 'insecure-skip-tls-verify': true }
      : { 'certificate-authority-data': base64(authorities) }),
  };
  const user = {
    token: /^Bearer (.+)/s.exec(authorization)?.[1]?.trim(),
    username,
    password,
    'client-certificate-data': base64(cert),
    'client-key-data': base64(key),
    as: impersonating ?? connection.impersonate,
    'as-uid': other?.uid,
    'as-groups': other?.groups,
    'as-user-extra': other?.extra,
  };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'rukpak', cluster }],
    users: [{ name: 'rukpak', user }],
    contexts: [{ name: 'rukpak', context: { cluster: 'rukpak', user: 'rukpak' } }],
    'current-context': 'rukpak',
  });
}
