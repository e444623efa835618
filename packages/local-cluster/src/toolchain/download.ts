import { createHash } from 'node:crypto';
import { chmod, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';

import { messageOf } from '@rukpak/kube';

import { outputOf } from '../command.js';
import type { Download } from './catalog.js';

const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

async function fetchBytes(url: string, signal?: AbortSignal): Promise<Buffer> {
  const timeout = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  try {
    const response = await fetch(url, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const reason = messageOf((error as Error).cause ?? error);
    throw new Error(`cannot download ${url} (${reason}): install micromamba, or set RUKPAK_TOOLS_DIR`, {
      cause: error,
    });
  }
}

function checksumOf(file: string, listing: string): string | undefined {
  const rows = listing.split('\n').map((line) => line.trim().split(/\s+\*?/));
  return rows.find(([sum, name = file]) => sum && basename(name) === file)?.[0];
}

/** Puts the binary at `target`, and only once its checksum has matched. */
export async function downloadTool(download: Download, target: string, signal?: AbortSignal): Promise<void> {
  const { url, checksumUrl, member } = download;
  const expected = checksumOf(basename(url), (await fetchBytes(checksumUrl, signal)).toString());
  if (!expected) throw new Error(`${checksumUrl} lists no checksum for ${basename(url)}`);
  const bytes = await fetchBytes(url, signal);
  const actual = createHash('sha256').update(bytes).digest('hex');
  if (actual !== expected) throw new Error(`${url} has the SHA-256 ${actual}, but its makers published ${expected}`);

  const scratch = await mkdtemp(`${target}.`);
  try {
    const binary = join(scratch, member ?? 'binary');
    if (member) await outputOf('tar', ['-xzf', '-', '-C', scratch, member], { input: bytes, signal });
    else await writeFile(binary, bytes);
    await chmod(binary, 0o755);
    await rename(binary, target);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
