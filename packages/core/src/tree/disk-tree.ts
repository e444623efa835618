import { lstat, readFile, readdir, readlink, realpath } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';

import pLimit from 'p-limit';

import { quoted } from '../archive/bundle-path.js';
import { InvalidInput } from '../failure.js';
import { follow, rootOf, type Place } from './follow.js';
import type { DirectoryNode, Tree, TreeNode } from './nodes.js';

const OPEN_FILES = 16;

const REASONS: Record<string, string | undefined> = {
  ENOENT: 'no such file or directory',
  ENOTDIR: 'not a directory',
  EACCES: 'permission denied',
};

const limit = pLimit(OPEN_FILES);

/**
 * A directory on disk, without any `.git`. Its tree is the git checkout that holds it, so that it reads as it will
 * when it is fetched. `onDropped` hears of each special file.
 */
export async function diskTree(
  location: string,
  onDropped?: (path: string) => void,
): Promise<{ tree: Tree; directory: Place }> {
  if (location === '') throw new InvalidInput('the directory name is empty: use "." for the current directory');
  await onDisk(() => readdir(location));
  const start = await realpath(location);
  const checkout = await checkoutOf(start);
  const top = checkout ?? start;
  const submodules = new Set<string>();

  async function nodeAt(path: string): Promise<TreeNode | undefined> {
    const found = await onDisk(() => lstat(path));
    if (found.isSymbolicLink()) return { type: 'link', target: await onDisk(() => readlink(path)) };
    if (found.isFile()) return { type: 'file', size: found.size, read: () => onDisk(() => readFile(path)), readLarge };
    if (!found.isDirectory()) {
      const inside = relative(start, path);
      return void (inside.startsWith(`..${sep}`) || onDropped?.(inside));
    }
    if (!submodules.has(path) || (await onDisk(() => readdir(path))).length > 0) return directoryAt(path);
    const why = `submodule ${quoted(relative(top, path))} is not checked out: run "git submodule update --init --recursive"`;
    return { type: 'missing', why };
  }

  function directoryAt(path: string): DirectoryNode {
    const list = async (): Promise<Map<string, TreeNode>> => {
      const names = (await onDisk(() => readdir(path))).filter((name) => name !== '.git').sort();
      if (names.includes('.gitmodules')) for (const each of await submodulesOf(path)) submodules.add(each);
      const nodes = await Promise.all(names.map((name) => nodeAt(join(path, name))));
      return new Map(names.flatMap((name, index) => (nodes[index] ? [[name, nodes[index]] as const] : [])));
    };
    let children: Promise<Map<string, TreeNode>> | undefined;
    return { type: 'directory', children: () => (children ??= list()) };
  }

  const tree: Tree = { root: directoryAt(top), kind: checkout ? 'repository' : 'bundle' };
  const directory = await follow(tree, rootOf(tree), relative(top, start).replaceAll(sep, '/'));
  return { tree, directory };
}

async function readLarge(): Promise<never> {
  throw new InvalidInput('run "git lfs pull" to get the file');
}

/** The checkout of a submodule has a file for its `.git`, and is part of the one around it. */
async function checkoutOf(directory: string): Promise<string | undefined> {
  const found = await lstat(join(directory, '.git')).catch(() => undefined);
  const parent = dirname(directory);
  if (found?.isDirectory()) return directory;
  if (parent === directory || directory.endsWith(`${sep}.git`)) return undefined;
  return (await checkoutOf(parent)) ?? (found && directory);
}

/** git itself need not be installed here, and it writes these lines in one way. */
async function submodulesOf(directory: string): Promise<string[]> {
  const text = await readFile(join(directory, '.gitmodules'), 'utf8').catch(() => '');
  return Array.from(text.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm), ([, path = '']) => join(directory, path));
}

function onDisk<T>(read: () => Promise<T>): Promise<T> {
  return limit(read).catch((error: unknown) => {
    const { code = '', path } = error as NodeJS.ErrnoException;
    throw REASONS[code] ? new InvalidInput(`read ${path}: ${REASONS[code]}`, { cause: error }) : error;
  });
}
