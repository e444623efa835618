import { posix } from 'node:path';

import type { Files } from '@rukpak/core';
import ignore from 'ignore';

export const INDEX_IGNORE = '.indexignore';

/**
 * The files that no `.indexignore` excludes. Its patterns are git's. But where git never looks into an excluded
 * directory, OLM lets the last pattern that matches a file decide. So each pattern is matched alone.
 */
export function withoutIgnored(files: Files): Files {
  const rules = [...files]
    .filter(([path]) => posix.basename(path) === INDEX_IGNORE)
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, content]) =>
      new TextDecoder()
        .decode(content)
        .split(/\r?\n/)
        .map((line) => ({
          prefix: path.slice(0, -INDEX_IGNORE.length),
          keeps: line.startsWith('!'),
          matcher: ignore({ ignorecase: false }).add(line.replace(/^!/, '')),
        })),
    );
  const counts = (path: string): boolean =>
    rules.findLast(({ prefix, matcher }) => path.startsWith(prefix) && matcher.ignores(path.slice(prefix.length)))
      ?.keeps ?? true;
  return new Map([...files].filter(([path]) => posix.basename(path) !== INDEX_IGNORE && counts(path)));
}
