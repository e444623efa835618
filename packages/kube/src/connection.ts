import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

// The package's index loads every generated API class, which costs more memory than the rest of a provisioner.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';

import { messageOf } from './errors.js';
import { parseYaml } from './manifests/documents.js';
import { fieldAt, recordsAt } from './objects.js';

const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface ConnectionOptions {
  kubeconfig?: string;
  context?: string;
}

export interface Credentials {
  /** The value of the Authorization header. */
  authorization?: string;
  /** PEM. */
  ca?: string;
  cert?: string;
  key?: string;
}

/** Where the API server is, and who we are to it. */
export interface Connection {
  server: string;
  tlsServerName?: string;
  skipTlsVerify: boolean;
  proxyUrl?: string;
  /** The Pod's own namespace, when running in a cluster. */
  podNamespace?: string;
  /** The user that the kubeconfig itself impersonates. */
  impersonate?: string;
  /** Reads the credentials afresh: tokens rotate, and exec plugins' answers expire. `refused`: the last got a 401. */
  credentials(options?: { refused?: boolean }): Promise<Credentials>;
}

/** Looks where kubectl does: the option, $KUBECONFIG, ~/.kube/config, then the Pod's ServiceAccount. */
export function loadConnection(options: ConnectionOptions = {}): Connection {
  const files = kubeconfigFiles(options);
  const inCluster = files.length === 0;
  if (inCluster && !process.env.KUBERNETES_SERVICE_HOST) {
    throw new Error('no cluster is configured: pass --kubeconfig, or set KUBECONFIG');
  }
  const load = (): KubeConfig => {
    const config = new KubeConfig();
    if (inCluster) config.loadFromCluster();
    else config.loadFromOptions(merge(files.map(readKubeconfig)));
    if (options.context) config.setCurrentContext(options.context);
    return config;
  };

  let config = load();
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    throw new Error(
      `context "${config.getCurrentContext() ?? ''}" is not in ${files.join(', ')}: choose one with --context`,
    );
  }
  return {
    server: cluster.server,
    tlsServerName: cluster.tlsServerName,
    skipTlsVerify: cluster.skipTLSVerify,
    proxyUrl: cluster.proxyUrl,
    podNamespace: inCluster ? readFileSync(join(SERVICE_ACCOUNT_DIRECTORY, 'namespace'), 'utf8').trim() : undefined,
    impersonate: config.getCurrentUser()?.impersonateUser,
    async credentials({ refused } = {}) {
      // The library reads a token file once, at load. An exec plugin's answer is cached until it expires.
      const plugin = fieldAt(config.getCurrentUser()?.exec, 'command');
      if (!plugin || refused) config = load();
      const request: RequestOptions = { headers: {} };
      await config.applyToHTTPSOptions(request).catch((cause: unknown) => {
        const source = typeof plugin === 'string' ? `the exec plugin ${plugin}` : 'the kubeconfig';
        throw new Error(`cannot get credentials from ${source}: ${messageOf(cause).trim()}`, { cause });
      });
      const basic = request.auth ? `Basic ${Buffer.from(request.auth).toString('base64')}` : undefined;
      return {
        authorization: (request.headers as Record<string, string | undefined>).Authorization?.trim() ?? basic,
        ca: request.ca?.toString(),
        cert: request.cert?.toString(),
        key: request.key?.toString(),
      };
    },
  };
}

function kubeconfigFiles({ kubeconfig }: ConnectionOptions): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (listed.length > 0) return listed.some(existsSync) ? listed.filter(existsSync) : listed;
  try {
    // With HOME unset, homedir() asks the user database, which a container's user may be missing from.
    return [join(homedir(), '.kube', 'config')].filter(existsSync);
  } catch {
    return [];
  }
}

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
    config.users = withTokenFiles(config.users, file);
  } catch (error) {
    // Later lines of a YAML error quote the file, credentials included.
    throw new Error(`cannot read kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`, { cause: error });
  }
  return config;
}

/** The library overlooks `tokenFile`, but reads such a file for an auth provider. */
function withTokenFiles(users: KubeConfig['users'], file: string): KubeConfig['users'] {
  const text = readFileSync(file, 'utf8');
  if (!text.includes('tokenFile')) return users;
  const written = recordsAt(parseYaml(file, text)[0], 'users');
  return users.map((user) => {
    const tokenFile = fieldAt(
      written.find(({ name }) => name === user.name),
      'user',
      'tokenFile',
    );
    if (typeof tokenFile !== 'string' || !tokenFile) return user;
    const config = { tokenFile: resolve(dirname(file), tokenFile) };
    return { ...user, token: undefined, authProvider: { name: 'tokenFile', config } };
  });
}

/** The first file to define a name wins, as in kubectl. The library's own merge refuses duplicates. */
function merge(configs: KubeConfig[]): Parameters<KubeConfig['loadFromOptions']>[0] {
  return {
    clusters: configs.flatMap((config) => config.clusters),
    users: configs.flatMap((config) => config.users),
    contexts: configs.flatMap((config) => config.contexts),
    currentContext: configs.find((config) => config.currentContext)?.currentContext ?? '',
  };
}
