import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { copyFile, mkdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

import { LOOPBACK, outputOf } from '@rukpak/local-cluster';

/** Serves the toolchain's helm as Helm's download site would, for its own version only. */
export async function startHelmMirror(helm: string, scratch: string): Promise<{ url: string; close(): void }> {
  const platform = `linux-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const version = /v?(\d+\.\d+\.\d+)/.exec(await outputOf(helm, ['version', '--short']))?.[1];
  const name = `helm-v${version}-${platform}.tar.gz`;
  await mkdir(join(scratch, platform));
  await copyFile(helm, join(scratch, platform, 'helm'));
  await outputOf('tar', ['-czf', name, platform], { cwd: scratch });
  const archive = await readFile(join(scratch, name));
  const files = new Map<string, Buffer | string>([
    [`/${name}`, archive],
    [`/${name}.sha256sum`, `${createHash('sha256').update(archive).digest('hex')}  ${name}\n`],
  ]);

  const server = createServer(({ url = '' }, response) =>
    response.writeHead(files.has(url) ? 200 : 404).end(files.get(url)),
  );
  await once(server.listen(0, LOOPBACK), 'listening');
  return { url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`, close: () => void server.close() };
}
