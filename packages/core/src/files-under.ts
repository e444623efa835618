import type { Files } from './files.js';
import { missingUnder, withMissing } from './missing.js';

/** The files below a directory, and the record of what is missing there, relative to it. */
export function filesUnder(files: Files, directory: string): Files {
  const prefix = `${directory}/`;
  const inside = new Map(
    [...files].flatMap(([path, content]) => (path.startsWith(prefix) ? [[path.slice(prefix.length), content]] : [])),
  );
  const missing = missingUnder(files, directory).filter(({ path }) => path.startsWith(prefix));
  return withMissing(
    inside,
    missing.map(({ path, why }) => ({ path: path.slice(prefix.length), why })),
  );
}
