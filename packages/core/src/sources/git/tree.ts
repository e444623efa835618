import { posix } from 'node:path';

import { bundlePath, checkSymlink, quoted } from '../../archive/bundle-path.js';
import { InvalidInput } from '../../failure.js';
import type { Files } from '../../files.js';
import { enforceLimit, type Limits } from '../../limits.js';
import type { SourceContext } from '../source.js';
import { GitFailure, type Git } from './git-process.js';

const SYMLINK_MODE = '120000';
const LISTING_BYTES_PER_FILE = 1024;
const NAMES_SHOWN = 20;

interface TreeEntry {
  mode: string;
  type: string;
  id: string;
  size: number;
  name: string;
}

/** Reads from the object database. Nothing is checked out, so no filter, attribute or link takes effect. */
export async function readTree(
  git: Git,
  commit: string,
  directory: string,
  { limits, reads }: SourceContext,
): Promise<Files> {
  const listing = await list(git, ['-r', `${commit}:${directory}`], limits).catch(async (error: unknown) => {
    throw error instanceof GitFailure && directory ? await noSuchDirectory(git, commit, directory, limits) : error;
  });
  // Submodules are left out, as in RukPak.
  const blobs = listing.filter(({ type }) => type === 'blob');
  const contentBytes = blobs.reduce((sum, { size }) => sum + size, 0);
  enforceLimit(limits, 'contentBytes', contentBytes);

  const batch = await git(['cat-file', '--batch', '--buffer'], { input: blobs.map(({ id }) => `${id}\n`).join('') });
  const files = new Map<string, Buffer>();
  let offset = 0;
  for (const { mode, id, size, name } of blobs) {
    const header = `${id} blob ${size}\n`;
    if (batch.toString('latin1', offset, (offset += header.length)) !== header) {
      throw new GitFailure(`the server did not send the content of ${quoted(name)}`);
    }
    const content = batch.subarray(offset, offset + size);
    offset += size + 1;
    const path = bundlePath(name);
    if (mode !== SYMLINK_MODE) files.set(path, content);
    // Charts often link to a licence higher up, so the boundary is the repository's root and not the directory.
    else if (reads(path)) checkSymlink(posix.join(directory, path), content.toString());
  }
  return files;
}

async function list(git: Git, args: string[], limits: Limits): Promise<TreeEntry[]> {
  let [entries, bytes] = [0, 0];
  // A few small trees that repeat each other can list billions of files.
  const inspect = (chunk: Buffer): void => {
    for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) entries++;
    bytes += chunk.length;
    enforceLimit(limits, 'files', Math.max(entries, bytes / LISTING_BYTES_PER_FILE));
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

/** Shows what the nearest directory that does exist holds. */
async function noSuchDirectory(git: Git, commit: string, directory: string, limits: Limits): Promise<InvalidInput> {
  const parts = directory.split('/');
  let entries: TreeEntry[] | undefined;
  while (!entries && parts.pop() !== undefined) {
    entries = await list(git, [`${commit}:${parts.join('/')}`], limits).catch(() => undefined);
  }
  const names = (entries ?? []).map(({ type, name }) => (type === 'tree' ? `${name}/` : name));
  const found = [...names.slice(0, NAMES_SHOWN), ...(names.length > NAMES_SHOWN ? ['...'] : [])].join(', ');
  const place = parts.length > 0 ? quoted(parts.join('/')) : 'the repository root';
  return new InvalidInput(
    `git.directory ${quoted(directory)} is not a directory at commit ${commit}: ${place} holds ${found || 'nothing'}. Set git.directory to the root of the bundle`,
  );
}
