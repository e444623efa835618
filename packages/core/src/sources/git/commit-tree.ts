import { posix } from 'node:path';

import pLimit from 'p-limit';

import { bundlePath } from '../../archive/bundle-path.js';
import { enforceLimit, type Limits } from '../../limits.js';
import { directoryOf, type DirectoryNode, type FileNode, type TreeNode } from '../../tree/nodes.js';
import { batched } from './batched.js';
import { GitFailure, type Git } from './git-process.js';

const SYMLINK_MODE = '120000';
const MAX_LINK_BYTES = 4096;
const LISTING_BYTES_PER_FILE = 1024;
const LISTINGS_AT_ONCE = 4;
const MAX_LEVEL_ENTRIES = 100_000;
const LISTED_PER_FILE = 10;

interface TreeEntry {
  mode: string;
  type: string;
  id: string;
  size: number;
  name: string;
}

/** What a commit names but does not hold. */
export interface Elsewhere {
  submodule(path: string, commit: string): TreeNode;
  readLarge: FileNode['readLarge'];
}

/** Reads from the object database. Nothing is checked out, so no filter or attribute takes effect. */
export function commitTree(git: Git, commit: string, limits: Limits, elsewhere: Elsewhere): DirectoryNode {
  const readBlob = batched((blobs: TreeEntry[]) => readBlobs(git, blobs));
  const inTurn = pLimit(LISTINGS_AT_ONCE);
  let [listed, linkBytes] = [0, 0];

  /** Every listing is kept, and each link can ask for another. */
  async function listWithinLimits(args: string[]): Promise<TreeEntry[]> {
    enforceLimit(limits, 'files', (listed - MAX_LEVEL_ENTRIES) / LISTED_PER_FILE);
    const entries = await list(git, args, limits);
    listed += entries.length;
    for (const { mode, size } of entries) if (mode === SYMLINK_MODE) linkBytes += Math.min(size, MAX_LINK_BYTES);
    enforceLimit(limits, 'contentBytes', linkBytes);
    return entries;
  }

  async function nodeOf(entry: TreeEntry, path: string): Promise<TreeNode> {
    const { type, mode, id, size } = entry;
    if (type === 'tree') return directoryAt(id, path);
    if (type === 'commit') return elsewhere.submodule(path, id);
    if (mode !== SYMLINK_MODE)
      return { type: 'file', size, read: () => readBlob(entry), readLarge: elsewhere.readLarge };
    return { type: 'link', target: size <= MAX_LINK_BYTES ? (await readBlob(entry)).toString() : '' };
  }

  /** A large repository is listed one level at a time, on the way to the directory that is wanted whole. */
  function directoryAt(id: string, path: string): DirectoryNode {
    const load = async (whole: boolean): Promise<ReadonlyMap<string, TreeNode>> => {
      const entries = await inTurn(listWithinLimits, whole ? ['-r', id] : [id]);
      const nodes = entries.map(async (entry): Promise<[string, TreeNode]> => {
        const name = bundlePath(entry.name);
        return [name, await nodeOf(entry, posix.join(path, name))];
      });
      return directoryOf(await Promise.all(nodes)).children(whole);
    };
    const loaded = new Map<boolean, ReturnType<typeof load>>();
    const children: DirectoryNode['children'] = (whole) => {
      const listing = loaded.get(whole) ?? load(whole);
      loaded.set(whole, listing);
      return listing;
    };
    return { type: 'directory', children };
  }

  return directoryAt(commit, '');
}

async function readBlobs(git: Git, blobs: TreeEntry[]): Promise<Buffer[]> {
  const batch = await git(['cat-file', '--batch', '--buffer'], { input: blobs.map(({ id }) => `${id}\n`).join('') });
  let offset = 0;
  return blobs.map(({ id, size, name }) => {
    const header = `${id} blob ${size}\n`;
    if (batch.toString('latin1', offset, (offset += header.length)) !== header) {
      throw new GitFailure(`the server did not send the content of ${JSON.stringify(name)}`);
    }
    return batch.subarray(offset, (offset += size + 1) - 1);
  });
}

async function list(git: Git, args: string[], limits: Limits): Promise<TreeEntry[]> {
  let [entries, bytes] = [0, 0];
  // One level on the way to the bundle is no part of it, and may be wider than a low limit.
  const bound = args.includes('-r') ? limits : { ...limits, files: Math.max(limits.files, MAX_LEVEL_ENTRIES) };
  // A few small trees that repeat each other can list billions of files.
  const inspect = (chunk: Buffer): void => {
    for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) entries++;
    bytes += chunk.length;
    enforceLimit(bound, 'files', Math.max(entries, bytes / LISTING_BYTES_PER_FILE));
  };
  const output = await git(['ls-tree', '-z', '--long', ...args], { inspect });
  return output
    .toString()
    .split('\0')
    .filter(Boolean)
    .map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', type = '', id = '', size] = line.slice(0, tab).split(/ +/);
      return { mode, type, id, size: Number(size), name: line.slice(tab + 1) };
    });
}
