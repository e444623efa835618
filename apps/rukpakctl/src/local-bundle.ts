import { readFile, stat } from 'node:fs/promises';

import { DEFAULT_LIMITS, isStray, readArchive, readDirectory, type Files, type Limits } from '@rukpak/core';

import { warn } from './output/messages.js';

/** Well above the defaults: a provisioner may have had its limits raised, and enforces them itself. */
export const CLIENT_LIMITS: Limits = { ...DEFAULT_LIMITS, contentBytes: 1024 ** 3, files: 200_000 };

/** A directory or a tar.gz. */
export async function readLocalBundle(location: string): Promise<Files> {
  const found = await stat(location).catch(() => undefined);
  if (found?.isFile()) return readArchive(await readFile(location), CLIENT_LIMITS);
  return readDirectory(location, CLIENT_LIMITS, (path) => {
    if (!isStray(path)) warn(`${path} is left out: it is not a regular file`);
  });
}
