import type { AliasBudget } from './limits.js';
import { ManifestError } from './manifest-error.js';
import { linesBefore, type Document, type Section } from './source-text.js';
import { parseSyntax, type Fail } from './yaml-syntax.js';
import { valueOf } from './yaml-values.js';

const UNPRINTABLE = /[^\t\n\x20-\x7e\x85\xa0-\ufffd]/;
const CONTENT = /^[ \t]*[^\s#]/m;
const END_MARKER = /^\.\.\.(?=\s)/m;
/** How many times its own size a document's aliases may add. */
const ALIAS_ALLOWANCE = 4;

/** Slips of copying and pasting, for which the parser's own reason would not name the cause. */
const SLIPS: [line: RegExp, problem: string][] = [
  [/^```/, 'this is a Markdown fence: remove it'],
  [/^\s*\/[/*]/, 'neither JSON nor YAML has such comments: remove it, or start it with "#"'],
  [/(^ *|[:-])\xa0/, 'a no-break space stands where a space is needed: type it again'],
];

/** Reads the YAML between two `---` lines. Undefined if it holds nothing. */
export function readYamlDocument(section: Section, budget: AliasBudget): Document | undefined {
  const { file, text } = section;
  // A fault at the very end is placed on the last line that holds something.
  const lineAt = (offset: number): number => section.line + linesBefore(text, Math.min(offset, text.trimEnd().length));
  const fail: Fail = (offset, problem) => {
    throw new ManifestError(file, lineAt(offset), problem);
  };
  const failOrNameSlip: Fail = (offset, problem) => {
    throw slipNear(section, lineAt(offset)) ?? new ManifestError(file, lineAt(offset), problem);
  };

  const unprintable = text.search(UNPRINTABLE);
  if (unprintable >= 0) fail(unprintable, 'control characters are not allowed: is this a text file, in UTF-8?');
  const start = text.search(CONTENT);
  if (start < 0) return undefined;

  budget.left += ALIAS_ALLOWANCE * text.length;
  const [first, ...later] = parseSyntax(text, failOrNameSlip).map((document) => valueOf(document, budget, fail));
  if (later.some(({ value }) => value !== null)) {
    fail(text.search(END_MARKER), 'kubectl ignores what follows "...": start the next document with "---"');
  }
  if (!first || first.value === null) return undefined;

  const line = lineAt(start);
  const slip = typeof first.value === 'string' && slipNear(section, line);
  if (slip) throw slip;
  const warning =
    first.repeatedKeyAt === undefined
      ? undefined
      : `${file}:${lineAt(first.repeatedKeyAt)}: a key is repeated, and its last value is used`;
  return { value: first.value, line, warning };
}

/** The parser often stumbles one line after the slip. */
function slipNear({ file, line, text }: Section, near: number): ManifestError | undefined {
  const lines = text.split('\n', near - line + 1);
  for (const at of [near - 1, near]) {
    const slip = SLIPS.find(([pattern]) => pattern.test(lines[at - line] ?? ''));
    if (slip) return new ManifestError(file, at, slip[1]);
  }
  return undefined;
}
