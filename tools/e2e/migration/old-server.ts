import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Duplex } from 'node:stream';

import { LOOPBACK } from '@rukpak/local-cluster';
import { WebSocketServer } from 'ws';

import type { Environment } from '../support/index.js';

export const OLD_NODE = 'rukpak-node';
const MANAGER_PORT = '8080';

export interface OldServer {
  /** What RukPak's Pods serve, by `<Deployment><path>`. */
  files: Map<string, Buffer>;
  /** While false, nothing listens in the Pods. */
  listening: boolean;
}

/** A node whose kubelet does nothing but forward ports, to a stand-in for RukPak's file server. */
export async function startOldServer({ client, cluster }: Environment): Promise<OldServer> {
  const server: OldServer = { files: new Map(), listening: true };
  const kubelet = createServer(cluster.pki.server);
  const sockets = new WebSocketServer({ server: kubelet }).on('connection', (socket, { url = '' }) => {
    const { pathname, searchParams } = new URL(url, `https://${LOOPBACK}`);
    const deployment = pathname
      .split('/')
      .at(-1)
      ?.replace(/-\w+-\w+$/, '');
    const port = Buffer.alloc(2);
    port.writeUInt16LE(Number(searchParams.get('port')));
    const send = (channel: number, bytes: Buffer, done?: (error?: Error) => void): void =>
      socket.send(Buffer.concat([Buffer.of(channel), bytes]), done);
    for (const channel of [0, 1]) send(channel, port);
    if (!server.listening || searchParams.get('port') !== MANAGER_PORT) {
      send(1, Buffer.from('connection refused'));
      return socket.close();
    }

    const stream = new Duplex({ read: () => undefined, write: (chunk: Buffer, _, done) => send(0, chunk, done) });
    socket.on('message', (message: Buffer) => stream.push(message.subarray(1)));
    socket.on('close', () => stream.destroy());
    createHttpServer((request, response) => {
      const file = server.files.get(`${deployment}${request.url}`);
      response.writeHead(file ? 200 : 404).end(file);
    }).emit('connection', stream);
  });
  await once(kubelet.listen(0, LOOPBACK), 'listening');
  cluster.onStop(() => {
    for (const socket of sockets.clients) socket.terminate();
    kubelet.close().closeAllConnections();
  });

  await client.create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: OLD_NODE },
    status: {
      addresses: [{ type: 'InternalIP', address: LOOPBACK }],
      daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
    },
  });
  return server;
}
