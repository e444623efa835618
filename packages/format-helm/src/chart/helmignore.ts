import type { Files } from '@rukpak/core';
import ignore from 'ignore';

import { decodeText } from '../text.js';

/**
 * Whether Helm leaves a path out when it loads a directory. A directory's path ends in a slash. Helm applies no rules
 * to a package, whose own files have already been through them, but whose subcharts may have been archives at the time
 * and so out of their reach.
 */
export function helmignoreOf(root: { directory?: string; files: Files }): (path: string) => boolean {
  const lines = decodeText(root.files.get('.helmignore') ?? Buffer.alloc(0))
    .split(/[\r\n]/)
    .map((line) => line.trim());
  const rules = ignore({ ignoreCase: false, allowRelativePaths: true }).add([...lines, 'templates/.?*']);
  const packaged = looksPackaged(root);
  return (path) => !(packaged && path.startsWith('charts/')) && rules.ignores(path);
}

/** `helm package` wraps a chart in a directory, and writes Chart.yaml afresh: keys in order, no comments. */
function looksPackaged({ directory, files }: { directory?: string; files: Files }): boolean {
  const lines = (files.get('Chart.yaml')?.toString() ?? '').split('\n');
  const keys = lines.flatMap((line) => /^(\w+):/.exec(line)?.[1] ?? []);
  const sorted = keys.join() === keys.toSorted().join();
  return directory !== undefined && sorted && !lines.some((line) => line.startsWith('#'));
}
