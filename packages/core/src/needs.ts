import type { Needs } from './format.js';

/** `reads` is about files, so a directory counts if a manifest in it would. */
export function needsOf(reads: (path: string) => boolean): Needs {
  return (path, isDirectory) => reads(path) || (isDirectory && reads(`${path}/any.yaml`));
}
