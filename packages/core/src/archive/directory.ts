import type { Files } from '../files.js';
import type { Limits } from '../limits.js';
import { missingUnder } from '../missing.js';
import { diskTree } from '../tree/disk-tree.js';
import { readTree } from '../tree/read-tree.js';

/**
 * The files below a directory, without `.git`. Links are followed within its git checkout, or else within itself.
 * `onDropped` hears of each special file, and of all that `missingUnder` then lists.
 */
export async function readDirectory(root: string, limits: Limits, onDropped?: (path: string) => void): Promise<Files> {
  const { tree, directory } = await diskTree(root, onDropped);
  const files = await readTree(tree, directory, { limits });
  for (const { path } of missingUnder(files)) onDropped?.(path);
  return files;
}
