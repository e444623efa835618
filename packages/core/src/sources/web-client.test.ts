import { once } from 'node:events';
import { createServer } from 'node:http';

import { expect, test } from 'vitest';

import { collect } from '../archive/byte-stream.js';
import { withWebClient } from './web-client.js';

// Just what fills the body's buffer, so that the connection is paused at its last byte.
const SENT = 64 * 1024;

async function readAfterHangUp(promised: number): Promise<Buffer> {
  const server = createServer((request, response) => {
    response.writeHead(200, { 'content-length': promised }).write(Buffer.alloc(SENT), () => request.socket.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hungUp = once(server, 'connection').then(([socket]) => once(socket, 'close'));
  const options = { confinement: undefined, authorities: [], trustHint: '', signal: new AbortController().signal };
  return withWebClient(options, async (client) => {
    const { body } = await client.request(new URL(`http://127.0.0.1:${server.address().port}`));
    await hungUp;
    return collect(body);
  }).finally(() => server.close());
}

test('a slow reader gets all that the server had sent before it closed the idle connection', async () => {
  expect(await readAfterHangUp(SENT)).toHaveLength(SENT);
});

test('less than was promised counts as cut off', async () => {
  await expect(readAfterHangUp(SENT + 1)).rejects.toThrow('the download was cut off');
});
