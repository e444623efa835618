import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';

import { DEFAULT_LIMITS, isStray, readArchive, readDirectory, type Files, type Limits } from '@rukpak/core';
import { messageOf } from '@rukpak/kube';

import { warn } from './output/messages.js';

/** Well above the defaults: a provisioner may have had its limits raised, and enforces them itself. */
export const CLIENT_LIMITS: Limits = { ...DEFAULT_LIMITS, contentBytes: 1024 ** 3, files: 200_000 };

/** A directory, a tar.gz, or one file of manifests, which makes a plain bundle. */
export async function readLocalBundle(location: string): Promise<Files> {
  const found = await stat(location).catch(() => undefined);
  if (found?.isFile()) return readBundleFile(location);
  return readDirectory(location, CLIENT_LIMITS, (path) => {
    if (!isStray(path)) warn(`${path} is left out: it is not a regular file`);
  });
}

async function readBundleFile(location: string): Promise<Files> {
  const content = await readFile(location);
  if (/\.(ya?ml|json)$/i.test(location)) return new Map([[`manifests/${basename(location)}`, content]]);
  return readArchive(content, CLIENT_LIMITS).catch((error: unknown) => {
    throw new Error(`cannot read ${location} as a .tgz: ${messageOf(error)}`, { cause: error });
  });
}
