import { randomInt } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';

export const LOOPBACK = '127.0.0.1';

// Below the range that the kernel gives to outgoing connections, one of which could take a port before its server does.
const FIRST_PORT = 12_000;
const LAST_PORT = 32_000;

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (await isFree(port)) return port;
  }
  throw new Error(`cannot listen on any port of ${LOOPBACK} from ${FIRST_PORT} to ${LAST_PORT}`);
}

/** The port that `name` had in this directory before, or a new one if that is taken. */
export async function stablePort(stateDirectory: string, name: string): Promise<number> {
  const file = join(stateDirectory, `${name}.port`);
  const last = Number(await readFile(file, 'utf8').catch(() => ''));
  if (last >= FIRST_PORT && last < LAST_PORT && (await isFree(last))) return last;
  const port = await freePort();
  await writeFile(file, String(port));
  return port;
}
