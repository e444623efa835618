import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { LOOPBACK, ensureTestTools, freePort, outputOf, startDaemon } from '@rukpak/local-cluster';

import { archiveOf } from './files.js';
import { type Texts } from './fetch.js';
import type { Servers } from './loopback-server.js';

export interface CraneRegistry {
  host: string;
  port: number;
  crane(...args: string[]): Promise<string>;
  /** Pushes an image of one layer, with Docker's media types unless `oci` is set. Gives its reference by digest. */
  push(nameAndTag: string, files: Texts, options?: { oci?: boolean }): Promise<string>;
}

export async function startCraneRegistry(servers: Servers, directory: string): Promise<CraneRegistry> {
  const { crane: command } = await ensureTestTools();
  const port = await freePort();
  const host = `${LOOPBACK}:${port}`;
  const args = ['registry', 'serve', '--address', host];
  const daemon = await startDaemon({ name: 'crane', command, args, env: {}, logFile: join(directory, 'crane.log') });
  servers.onStop(() => daemon.stop(0));
  await daemon.ready(() => daemon.logs().includes('serving on'));

  const crane = async (...words: string[]): Promise<string> =>
    (await outputOf(command, words, { env: { DOCKER_CONFIG: directory } })).trim();
  return {
    host,
    port,
    crane,
    async push(nameAndTag, files, { oci = false } = {}) {
      const layer = join(await mkdtemp(join(directory, 'layer-')), 'layer.tgz');
      await writeFile(layer, await archiveOf(files));
      return crane('append', `--oci-empty-base=${oci}`, '--new_layer', layer, '--new_tag', `${host}/${nameAndTag}`);
    },
  };
}
