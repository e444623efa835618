import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request as send } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { LOOPBACK, PROVISIONER_IDS, serviceAccountToken, writeKubeconfig } from '@rukpak/local-cluster';
import type { LocalCluster, ProvisionerName } from '@rukpak/local-cluster';

export interface ProxiedRequest {
  method: string;
  /** Without the query. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  isWatch: boolean;
  /** Anything but a GET or a dry run. */
  isWrite: boolean;
}

export type Fault =
  /** Answers in the API server's place, which never sees the request. */
  | { status: number; retryAfter?: number }
  /** Forwards. `after` runs once the API server has answered, before the caller hears; `drop` then cuts it off. */
  | { after?: (status: number) => unknown; drop?: boolean }
  /** Forwards, and changes the body of the answer. Not for watches. */
  | { rewrite: (body: string) => string };

/** Returns nothing to let the request pass. The request is held until a returned promise settles. */
export type Interceptor = (request: ProxiedRequest) => Fault | undefined | Promise<Fault | undefined>;

export interface FaultProxy {
  /** Acts as the provisioner's ServiceAccount, through the proxy. */
  kubeconfig: string;
  /** Every request so far. */
  requests: ProxiedRequest[];
  /** Replaces the interceptor, or removes it. */
  intercept(interceptor?: Interceptor): void;
  /** Silences the watches that are open now, for good, and leaves their sockets open. Returns how many. */
  stallWatches(): number;
}

async function describe(incoming: IncomingMessage): Promise<ProxiedRequest> {
  const { method = 'GET', headers, url = '/' } = incoming;
  const { pathname: path, searchParams: query } = new URL(url, `https://${LOOPBACK}`);
  const body = (await buffer(incoming)).toString();
  const isWrite = method !== 'GET' && !query.has('dryRun');
  return { method, path, query, headers, body, isWatch: query.get('watch') === 'true', isWrite };
}

function refuse(response: ServerResponse, { status, retryAfter }: { status: number; retryAfter?: number }): void {
  if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ kind: 'Status', status: 'Failure', code: status, message: `injected ${status}` }));
}

/** A proxy in front of the API server. It closes with the cluster. */
export async function startFaultProxy(cluster: LocalCluster, name: ProvisionerName): Promise<FaultProxy> {
  const agent = new Agent({ ca: cluster.ca, keepAlive: true });
  const requests: ProxiedRequest[] = [];
  const watches = new Map<ServerResponse, () => void>();
  let interceptor: Interceptor | undefined;

  const handle = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const request = await describe(incoming);
    requests.push(request);
    const fault = (await interceptor?.(request)) ?? {};
    if ('status' in fault) return refuse(response, fault);

    const { method, headers, body } = request;
    const outgoing = send(`${cluster.server}${incoming.url}`, { method, headers, agent }).end(body);
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    const cutOff = (): void => void response.destroy();
    outgoing.on('error', cutOff);
    answer.on('error', cutOff);
    const { statusCode = 502 } = answer;
    if ('rewrite' in fault) {
      const rewritten = fault.rewrite((await buffer(answer)).toString());
      return void response.writeHead(statusCode, { 'content-type': answer.headers['content-type'] }).end(rewritten);
    }
    await fault.after?.(statusCode);
    if (fault.drop || response.destroyed) {
      answer.destroy();
      return cutOff();
    }

    response.writeHead(statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
    if (request.isWatch) watches.set(response, () => answer.unpipe(response).resume());
    response.on('close', () => {
      watches.delete(response);
      if (!answer.complete) answer.destroy();
    });
  };

  const { cert, key } = cluster.pki.server;
  const server = createServer({ cert, key, keepAliveTimeout: 120_000 }, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  cluster.onStop(() => {
    server.close().closeAllConnections();
    agent.destroy();
  });

  const { port } = server.address() as AddressInfo;
  const token = await serviceAccountToken(cluster.client, SYSTEM_NAMESPACE, PROVISIONER_IDS[name]);
  const endpoint = { server: `https://${LOOPBACK}:${port}`, ca: cluster.ca };
  return {
    kubeconfig: await writeKubeconfig(join(cluster.stateDirectory, `proxy-${port}.kubeconfig`), endpoint, { token }),
    requests,
    intercept: (next) => void (interceptor = next),
    stallWatches() {
      const count = watches.size;
      for (const stall of watches.values()) stall();
      watches.clear();
      return count;
    },
  };
}
