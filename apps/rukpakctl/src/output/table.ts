import { firstLine, paint, type Style } from '../terminal.js';

export type Cell = string | { text: string; style?: Style };

const GAP = 3;

/** Aligned columns, with one line for each row whatever its cells hold. */
export function table(rows: readonly Cell[][]): string[] {
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'string' ? { text: firstLine(cell) } : { ...cell, text: firstLine(cell.text) })),
  );
  const widths: number[] = [];
  for (const row of cells)
    row.forEach(({ text }, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  return cells.map((row) =>
    row
      .map(
        ({ text, style }, column) =>
          paint(text ? style : undefined, text) + ' '.repeat((widths[column] ?? 0) - text.length + GAP),
      )
      .join('')
      .trimEnd(),
  );
}

const UNITS = { d: 86_400, h: 3600, m: 60 };

/** `90s`, `5m`, `3d`: the largest unit of which there are two. */
export function ageOf(timestamp: string | undefined): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(timestamp ?? '')) / 1000);
  if (Number.isNaN(seconds)) return '-';
  const [unit, size] = Object.entries(UNITS).find(([, length]) => seconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
