import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

import { LOOPBACK } from '@rukpak/local-cluster';

import type { Servers } from './loopback-server.js';

const NO_LOGIN = Buffer.of(5, 0);
const CONNECTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);

/** A SOCKS5 proxy that takes every host for this machine. `ports` are those that it was asked for. */
export async function startSocksServer(servers: Servers): Promise<{ url: string; ports: number[] }> {
  const ports: number[] = [];
  const serve = async (client: Socket): Promise<void> => {
    await once(client, 'data');
    client.write(NO_LOGIN);
    const [request] = (await once(client, 'data')) as [Buffer];
    const port = request.readUInt16BE(request.length - 2);
    ports.push(port);
    const target = connect(port, LOOPBACK).on('error', () => client.destroy());
    client.on('close', () => target.destroy()).write(CONNECTED);
    client.pipe(target).pipe(client);
  };
  const server = createServer((client) => {
    servers.onStop(() => client.destroy());
    serve(client.on('error', () => undefined)).catch(() => client.destroy());
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  servers.onStop(() => server.close());
  return { url: `socks5://${LOOPBACK}:${(server.address() as AddressInfo).port}`, ports };
}
