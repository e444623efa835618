import { writeFile } from 'node:fs/promises';

import { fieldAt, type KeyPair, type KubeClient } from '@rukpak/kube';

const CONTEXT = 'rukpak-dev';
// Nothing rotates a token here, so it has to last as long as the cluster might run.
const TOKEN_LIFETIME_S = 365 * 24 * 3600;

export interface Endpoint {
  server: string;
  /** PEM. */
  ca: string;
}

const base64 = (text: string): string => Buffer.from(text).toString('base64');

export async function writeKubeconfig(
  file: string,
  { server, ca }: Endpoint,
  identity: KeyPair | { token: string },
): Promise<string> {
  const user =
    'token' in identity
      ? identity
      : { 'client-certificate-data': base64(identity.cert), 'client-key-data': base64(identity.key) };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: CONTEXT, cluster: { server, 'certificate-authority-data': base64(ca) } }],
    users: [{ name: CONTEXT, user }],
    contexts: [{ name: CONTEXT, context: { cluster: CONTEXT, user: CONTEXT } }],
    'current-context': CONTEXT,
  };
  await writeFile(file, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600 });
  return file;
}

export async function serviceAccountToken(client: KubeClient, namespace: string, name: string): Promise<string> {
  const path = await client.pathOf({ apiVersion: 'v1', kind: 'ServiceAccount', namespace, name }, 'token');
  const answer = await client.request({
    method: 'POST',
    path,
    body: { spec: { expirationSeconds: TOKEN_LIFETIME_S } },
  });
  return String(fieldAt(answer, 'status', 'token'));
}
