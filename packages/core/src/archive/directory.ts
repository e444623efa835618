import { readFile, readdir, readlink, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';

import { InvalidInput } from '../failure.js';
import type { Files } from '../files.js';
import type { Limits } from '../limits.js';
import { checkSymlink } from './bundle-path.js';
import { FileCollector } from './file-collector.js';

const REASONS: Record<string, string | undefined> = {
  ENOENT: 'no such file or directory',
  ENOTDIR: 'not a directory',
  EACCES: 'permission denied',
};

/** The regular files below a directory, without `.git`. `onDropped` hears of each link or special file left out. */
export async function readDirectory(root: string, limits: Limits, onDropped?: (path: string) => void): Promise<Files> {
  const collector = new FileCollector(limits);

  async function walk(directory: string): Promise<void> {
    for (const entry of await readdir(join(root, directory), { withFileTypes: true })) {
      if (entry.name === '.git') continue;
      const path = posix.join(directory, entry.name);
      const location = join(root, path);
      if (entry.isDirectory()) {
        await walk(path);
      } else if (entry.isFile()) {
        collector.checkRoom(path, (await stat(location)).size);
        collector.add(path, await readFile(location));
      } else {
        if (entry.isSymbolicLink()) checkSymlink(path, await readlink(location));
        onDropped?.(path);
      }
    }
  }

  try {
    if (root === '') throw new InvalidInput('the directory name is empty: use "." for the current directory');
    await walk('');
  } catch (error) {
    const { code = '', path = root } = error as NodeJS.ErrnoException;
    throw REASONS[code] ? new InvalidInput(`read ${path}: ${REASONS[code]}`, { cause: error }) : error;
  }
  return collector.files;
}
