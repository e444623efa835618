/** Text from a bundle or the cluster, with every control character but newline and tab spelled out. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** One line of `printable` text. */
export function firstLine(text: string): string {
  const [first = '', ...rest] = text.trimEnd().split('\n');
  return printable(first).replaceAll('\t', ' ') + (rest.length > 0 ? ' …' : '');
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

export type Style = keyof typeof STYLES;
const STYLES = { bold: [1, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

/** `printable` text, coloured on a terminal unless NO_COLOR is set. */
export function paint(style: Style | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  if (!style || !isTerminal(stream) || process.env.NO_COLOR) return printable(text);
  const [on, off] = STYLES[style];
  return `\x1b[${on}m${printable(text)}\x1b[${off}m`;
}
