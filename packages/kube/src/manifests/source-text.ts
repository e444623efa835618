import { isUtf8 } from 'node:buffer';

import { ManifestError } from './manifest-error.js';

/** A stretch of a file, and the number of its first line. */
export interface Section {
  file: string;
  line: number;
  text: string;
}

export interface Document {
  value: unknown;
  line: number;
  warning?: string;
}

const SEPARATOR = /(?<=^|\n)\ufeff?---([^\n]*)\n?/g;
const BOM = '\ufeff';

/** Decodes UTF-8, or UTF-16 after a byte order mark. `lossy` says that some bytes became U+FFFD. */
export function decode(content: Uint8Array | string): { text: string; lossy: boolean } {
  if (typeof content === 'string') return { text: unifyLineEnds(content), lossy: false };
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE() : 0;
  if (mark !== 0xfffe && mark !== 0xfeff) return { text: unifyLineEnds(bytes.toString()), lossy: !isUtf8(bytes) };
  const littleEndian = mark === 0xfffe ? bytes : Buffer.from(bytes).swap16();
  return { text: unifyLineEnds(littleEndian.toString('utf16le')), lossy: false };
}

function unifyLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** Cuts a stream at its `---` lines before any parsing, as kubectl does. */
export function* splitSections(file: string, text: string): Generator<Section> {
  let start = 0;
  let line = 1;
  // Files that were joined with `cat` have a byte order mark each.
  const sectionUpTo = (end: number): Section => ({
    file,
    line,
    text: text.slice(text[start] === BOM ? start + 1 : start, end),
  });

  for (const { 0: separator, 1: rest = '', index } of text.includes('---') ? text.matchAll(SEPARATOR) : []) {
    const section = sectionUpTo(index);
    yield section;
    line += linesBefore(section.text, section.text.length);
    if (!/^\s*(#|$)/.test(rest)) throw new ManifestError(file, line, 'only a comment may follow "---" on its line');
    line += 1;
    start = index + separator.length;
  }
  yield sectionUpTo(text.length);
}

/** The number of line breaks before an offset. */
export function linesBefore(text: string, offset: number): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) count += 1;
  return count;
}
