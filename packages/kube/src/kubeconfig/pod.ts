import type { RequestOptions } from 'node:https';

// The package's index loads every generated API class, which costs more memory than the rest of a provisioner.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';

import { messageOf } from '../errors.js';
import type { Credentials } from './credentials.js';

/** The API server and the namespace of the Pod that this process runs in. */
export function podSettings(): { server: string; podNamespace?: string } {
  const config = podConfig();
  return {
    server: config.getCurrentCluster()?.server ?? '',
    podNamespace: config.getContextObject(config.getCurrentContext())?.namespace?.trim(),
  };
}

/** The kubelet rotates the token. The library holds on to one that it has read, so each call starts afresh. */
export async function podCredentials(): Promise<Credentials> {
  const headers: Record<string, string> = {};
  const request: RequestOptions = { headers };
  await podConfig()
    .applyToHTTPSOptions(request)
    .catch((cause: unknown) => {
      const remedy = 'set automountServiceAccountToken, or pass --kubeconfig';
      throw new Error(`cannot read the Pod's ServiceAccount: ${messageOf(cause)}: ${remedy}`, { cause });
    });
  return { authorization: headers.Authorization?.trim(), ca: request.ca?.toString() };
}

function podConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}
