import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect, isIPv4 } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline, type Duplex } from 'node:stream';

import { LOOPBACK } from './ports.js';

export interface EgressGate {
  /** The content of the API server's `--egress-selector-config-file`. */
  configuration: object;
  close(): Promise<void>;
}

/** Where to connect for a `host:port` on loopback. No name is looked up, as that would leave the machine too. */
export function loopbackTarget(address: string): { host: string; port: number } | undefined {
  const [, host = '', digits] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(address) ?? [];
  const port = Number(digits);
  if (!(port > 0 && port < 65_536)) return undefined;
  if (host === 'localhost') return { host: LOOPBACK, port };
  return host === '::1' || (isIPv4(host) && host.startsWith('127.')) ? { host, port } : undefined;
}

/**
 * The proxy through which the API server makes every call but those to etcd. Pods without addresses already stop calls
 * to ordinary Services; this also stops a webhook's `url`, an ExternalName Service and hand-written endpoints.
 */
export async function startEgressGate(): Promise<EgressGate> {
  // A socket's path has room for about 100 bytes, which the cluster's own directory may not leave.
  const directory = await mkdtemp(join(tmpdir(), 'rukpak-egress-'));
  const udsName = join(directory, 'socket');
  const server = createServer().on('connect', ({ url = '' }, caller: Duplex) => {
    caller.on('error', () => caller.destroy());
    const target = loopbackTarget(url);
    if (!target) return void caller.end('HTTP/1.1 403 the local cluster dials nothing outside loopback\r\n\r\n');
    const upstream = connect(target, () => {
      caller.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(caller, upstream, caller, () => upstream.destroy());
    });
    upstream.once('error', () => caller.end('HTTP/1.1 502 connection refused\r\n\r\n'));
  });
  await once(server.listen(udsName), 'listening');

  const connection = { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName } } };
  return {
    configuration: {
      apiVersion: 'apiserver.k8s.io/v1beta1',
      kind: 'EgressSelectorConfiguration',
      egressSelections: ['cluster', 'controlplane'].map((name) => ({ name, connection })),
    },
    async close() {
      server.close();
      await rm(directory, { recursive: true, force: true });
    },
  };
}
