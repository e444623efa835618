import { firstLine, isTerminal, paint, printable } from '../terminal.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const ERASE_LINE = '\r\x1b[K';

let spinner: NodeJS.Timeout | undefined;

/** On a terminal it replaces the last one, and anything printed later erases it. Elsewhere it is a plain line. */
export function showProgress(line: string): void {
  const { stderr } = process;
  if (!isTerminal(stderr)) return void stderr.write(`  ${printable(line)}\n`);
  let frame = 0;
  const draw = (): void => {
    // A line that wraps could not be erased.
    const text = firstLine(line).slice(0, (stderr.columns || 80) - 3);
    stderr.write(`${ERASE_LINE}${paint('cyan', FRAMES.charAt(frame++ % FRAMES.length), stderr)} ${text}`);
  };
  clearInterval(spinner);
  spinner = setInterval(draw, FRAME_MS).unref();
  draw();
}

export function endProgress(): void {
  if (!spinner) return;
  clearInterval(spinner);
  spinner = undefined;
  process.stderr.write(ERASE_LINE);
}

/** For lines whose parts have been through `paint` or `printable`. */
export function print(lines: readonly string[]): void {
  endProgress();
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

export function say(text: string): void {
  print([printable(text)]);
}

/** For people only: it stays out of what a pipe carries. */
export function note(text: string): void {
  endProgress();
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  endProgress();
  process.stderr.write(`${paint('yellow', 'warning:', process.stderr)} ${printable(text)}\n`);
}

/** As kubectl and RukPak confirm a change. */
export function announce(deployment: string, change: string): void {
  say(`bundledeployment.core.rukpak.io "${deployment}" ${change}`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
