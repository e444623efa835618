import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';

import { refOf, type KubeClient, type KubeObject } from '@rukpak/kube';
import { WebSocket } from 'ws';

// Each message starts with its channel's number, and each channel starts with the port's two bytes.
const PROTOCOL = 'v4.channel.k8s.io';
const DATA_CHANNEL = 0;
const PORT_BYTES = 2;

/**
 * One HTTP GET to a port on a Pod's loopback address; undefined on 404. The API server's Service proxy cannot stand in
 * for this, as it drops the credentials that RukPak's front end asks for.
 */
export async function getFromPod(
  client: KubeClient,
  pod: KubeObject,
  { port, path, timeoutMs }: { port: number; path: string; timeoutMs: number },
): Promise<Buffer | undefined> {
  const socket = await openSocket(client, `${await client.pathOf(refOf(pod), 'portforward')}?ports=${port}`);
  const signal = AbortSignal.timeout(timeoutMs);
  const stream = streamOf(socket);
  try {
    await once(socket, 'open', { signal });
    const request = get({ port, path, signal, createConnection: () => stream });
    // A failure after the headers shows in the body too.
    const [response] = (await once(
      request.on('error', () => undefined),
      'response',
    )) as [IncomingMessage];
    if (response.statusCode === 404) return undefined;
    if (response.statusCode !== 200) throw new Error(`GET ${path} answered ${response.statusCode}`);
    return await buffer(response);
  } catch (cause) {
    throw signal.aborted ? new Error(`no answer within ${timeoutMs / 1000}s`, { cause }) : cause;
  } finally {
    socket.terminate();
  }
}

async function openSocket({ transport }: KubeClient, path: string): Promise<WebSocket> {
  const { socket, headers } = await transport.dial();
  return new WebSocket(`${transport.connection.server}${path}`, PROTOCOL, {
    // The types leave out lists, which Node sends as repeated headers.
    headers: headers as Record<string, string>,
    createConnection: () => socket,
  });
}

function streamOf(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read: () => undefined,
    write: (chunk: Buffer, _encoding, done) => socket.send(Buffer.concat([Buffer.of(DATA_CHANNEL), chunk]), done),
  });
  const begun = new Set<number | undefined>();
  socket.on('message', (message: Buffer) => {
    const [channel] = message;
    const payload = message.subarray(begun.has(channel) ? 1 : 1 + PORT_BYTES);
    begun.add(channel);
    if (payload.length === 0) return;
    if (channel === DATA_CHANNEL) stream.push(payload);
    else stream.destroy(new Error(payload.toString()));
  });
  socket.on('close', () => stream.push(null));
  socket.on('error', (error) => stream.destroy(error));
  // Until the request is made, the same error reaches whoever waits for the socket to open.
  return stream.on('error', () => undefined);
}
