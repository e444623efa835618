import { KubeConfig } from '@kubernetes/client-node/dist/config.js';

import { messageOf } from '../errors.js';
import type { Credentials } from './credentials.js';
import { contentOf, textOf, type Entry } from './files.js';

/** What the kubeconfig itself holds for a user, or names files for. */
export function storedCredentials(user: Entry | undefined): Credentials {
  const token = tokenOf(user)?.trim();
  const username = textOf(user, 'username');
  const login = username && Buffer.from(`${username}:${textOf(user, 'password') ?? ''}`).toString('base64');
  return {
    authorization: token ? `Bearer ${token}` : login && `Basic ${login}`,
    cert: contentOf(user, 'client-certificate'),
    key: contentOf(user, 'client-key'),
  };
}

/** What asks a user's exec plugin or auth provider, if there is one to ask. Few have one, so each is loaded on demand. */
export function issuerOf(user: Entry, cluster: Entry, stored: Credentials): (() => Promise<Credentials>) | undefined {
  // As in kubectl, a token or certificate in the kubeconfig overrides a plugin.
  if (textOf(user, 'exec', 'command') && !stored.authorization && !stored.cert) {
    return async () => (await import('./exec-plugin.js')).runExecPlugin(user, cluster);
  }
  const provider = textOf(user, 'auth-provider', 'name');
  if (provider === 'oidc') return async () => (await import('./oidc.js')).oidcCredentials(user);
  return provider ? () => retiredProviderCredentials(user) : undefined;
}

function tokenOf(user: Entry | undefined): string | undefined {
  const token = textOf(user, 'token');
  try {
    return contentOf(user, 'tokenFile') ?? token ?? contentOf(user, 'token-file');
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

/** kubectl has dropped `gcp` and `azure`, which the client library still has. */
async function retiredProviderCredentials({ name, fields }: Entry): Promise<Credentials> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name, server: '', skipTLSVerify: false },
    { name, authProvider: fields['auth-provider'] },
  );
  const headers: Record<string, string> = {};
  await config.applyToHTTPSOptions({ headers }).catch((cause: unknown) => {
    throw new Error(`cannot get credentials from the auth-provider of user "${name}": ${messageOf(cause)}`, { cause });
  });
  // It does not say how long they last, so it is asked again in a minute.
  return { authorization: headers.Authorization?.trim(), expiresAt: Date.now() + 60_000 };
}
