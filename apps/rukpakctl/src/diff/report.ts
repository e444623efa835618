import { describeRef } from '@rukpak/kube';
import { structuredPatch } from 'diff';

import { paint, type Style } from '../terminal.js';
import type { Change } from './changes.js';

// Comparing two large and unrelated texts takes quadratic time.
const PATIENCE_MS = 5000;
const LINE_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };
const ACTIONS = ['create', 'update', 'replace', 'delete', 'keep'] as const;

export function changeLines(change: Change): string[] {
  const title = paint('bold', `# ${change.action} ${describeRef(change)}${change.reason ? `: ${change.reason}` : ''}`);
  return [title, ...unifiedDiff(change).map((line) => paint(LINE_STYLES[line.charAt(0)], line)), ''];
}

export function unifiedDiff({ before = '', after = '' }: Change): string[] {
  const marked = (sign: string, text: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  const patch =
    before && after ? structuredPatch('', '', before, after, '', '', { context: 3, timeout: PATIENCE_MS }) : undefined;
  if (!patch) return [...marked('-', before), ...marked('+', after)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

/** Such as `2 to create, 1 to delete`. */
export function tally(changes: readonly Change[]): string {
  const counts = ACTIONS.map((wanted) => [wanted, changes.filter(({ action }) => action === wanted).length] as const);
  return counts.flatMap(([action, count]) => (count > 0 ? [`${count} to ${action}`] : [])).join(', ');
}
