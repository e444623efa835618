import { posix } from 'node:path';

import { filesUnder, type Files } from '@rukpak/core';

import { readMetadata } from '../chart/metadata.js';

export const LOCAL = 'file://';
const MAX_CHARTS = 200;

/**
 * An archive has no `directory` to say which of its charts is meant. Where all but one are the `file://` dependencies
 * of another, this is that one's directory.
 */
export function chartAmongDependencies(files: Files): string | undefined {
  const directories = [...files.keys()].flatMap((path) => /^(.+)\/Chart\.yaml$/.exec(path)?.[1] ?? []);
  if (directories.length > MAX_CHARTS) return undefined;
  const outermost = directories.filter((inner) => !directories.some((outer) => inner.startsWith(`${outer}/`)));
  const used = new Set(outermost.flatMap((directory) => localDependencies(files, directory)));
  const [only, ...others] = outermost.filter((directory) => !used.has(directory));
  return outermost.length > 1 && others.length === 0 ? only : undefined;
}

function localDependencies(files: Files, directory: string): string[] {
  try {
    return readMetadata(filesUnder(files, directory), '').dependencies.flatMap(({ repository }) =>
      repository?.startsWith(LOCAL) ? posix.join(directory, repository.slice(LOCAL.length)).replace(/\/$/, '') : [],
    );
  } catch {
    // Such a bundle is then refused for having no chart in its root, with a list of those that it has.
    return [];
  }
}
