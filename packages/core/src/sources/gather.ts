import { Failure } from '@rukpak/kube';

import { InvalidInput } from '../failure.js';
import type { Files } from '../files.js';
import { needsOf } from '../needs.js';
import { DeadEnd, follow, rootOf, type Place } from '../tree/follow.js';
import { literalFiles, withLiteralFiles } from '../tree/literal-files.js';
import { directoryOf, nodesOf, type Tree } from '../tree/nodes.js';
import { readTree, type ReadOptions } from '../tree/read-tree.js';
import type { FetchContext } from './source.js';

/**
 * Reads a directory of a tree for the format, which may add what the files name.
 * `beyond` reads a directory that lies outside the tree, where that is allowed.
 */
export async function gather(
  tree: Tree,
  directory: Place,
  context: FetchContext,
  beyond?: (path: string, options: ReadOptions) => Promise<Files>,
): Promise<Files> {
  const { format, reads, limits, signal } = context;
  const options: ReadOptions = { limits, signal, needs: (files) => format?.needs?.(files) ?? needsOf(reads) };
  const files = await readTree(tree, directory, options);
  if (!format?.complete) return files;

  const completed = await format.complete(files, {
    limits,
    async directory(path) {
      try {
        const place = await follow(tree, directory, path);
        if (place.node.type !== 'directory') throw new DeadEnd('absent', place);
        return await readTree(tree, place, options);
      } catch (error) {
        if (!(error instanceof DeadEnd)) throw Failure.from(error);
        if (error.kind === 'outside' && beyond) return beyond(path, options);
        const problem = error.kind === 'outside' ? 'it lies outside' : 'there is no such directory in';
        throw new InvalidInput(`${problem} the ${tree.kind}`);
      }
    },
    chart: async (wanted) => (await import('./helm-repository/dependency.js')).fetchDependency(wanted, context),
  });
  return withLiteralFiles(completed, literalFiles(files));
}

/** The same for the files of an archive or an image, where no server stands behind an LFS pointer. */
export async function gatherFiles(files: Files, context: FetchContext): Promise<Files> {
  const readLarge = async (): Promise<never> => {
    throw new InvalidInput('run "git lfs pull" before packing the bundle, or use a git source');
  };
  const tree: Tree = { root: directoryOf(nodesOf(files, readLarge)), kind: 'bundle' };
  return withLiteralFiles(await gather(tree, rootOf(tree), context), literalFiles(files));
}
