import { loadAll, YAMLException, type EventType, type LoadOptions, type State } from 'js-yaml';

import { isRecord } from '../objects.js';
import { expandAliases, MAX_DEPTH, type AliasBudget } from './aliases.js';
import { ManifestError } from './manifest-error.js';
import { KUBECTL_SCHEMA } from './schema.js';
import { linesBefore, type Document, type Section } from './source-text.js';

/** What js-yaml makes of a mapping that is used as a key, as in `{{ .Value }}`. */
const MAPPING_AS_KEY = '[object Object]';
const UNPRINTABLE = /[^\t\n\x20-\x7e\x85\xa0-\ufffd]/;
const CONTENT = /^[ \t]*[^\s#]/m;
const END_MARKER = /^\.\.\.(?=\s)/m;
/** Where one of js-yaml's reasons goes on to quote the source. */
const QUOTED_SOURCE = /(?: "|: | (?:with |for )?!<).*/s;

const REMEDIES: [reason: string, problem: string][] = [
  ['unidentified alias', 'an alias names no anchor: quote a value that starts with "*"'],
  ['tab characters', 'a tab is used for indentation: indent with spaces'],
  ['nesting exceeded', `the document nests deeper than ${MAX_DEPTH} levels`],
  ['directives end mark', 'kubectl does not read YAML directives: remove the line that starts with "%"'],
  ['cannot resolve a node', 'a value does not fit its "!!" tag'],
];

/** Slips of copying and pasting, for which the parser's own reason would not name the cause. */
const SLIPS: [line: RegExp, problem: string][] = [
  [/^```/, 'this is a Markdown fence: remove it'],
  [/^\s*\/[/*]/, 'neither JSON nor YAML has such comments: remove it, or start it with "#"'],
  [/(^ *|[:-])\xa0/, 'a no-break space stands where a space is needed: type it again'],
];

/** Reads the YAML between two `---` lines. Undefined if it holds nothing. */
export function readYamlDocument(section: Section, budget: AliasBudget): Document | undefined {
  const { file, text } = section;
  const failAt = (offset: number, problem: string): never => {
    throw new ManifestError(file, section.line + linesBefore(text, offset), problem);
  };

  const unprintable = text.search(UNPRINTABLE);
  if (unprintable >= 0) failAt(unprintable, 'control characters are not allowed: is this a text file, in UTF-8?');
  const start = text.search(CONTENT);
  if (start < 0) return undefined;

  const { values, anchored, warning } = load(section);
  if (values.slice(1).some((value) => value !== null)) {
    failAt(text.search(END_MARKER), 'kubectl ignores what follows "...": start the next document with "---"');
  }
  const [loaded = null] = values;
  if (loaded === null) return undefined;
  const line = section.line + linesBefore(text, start);
  const slip = typeof loaded === 'string' && slipNear(section, line);
  if (slip) throw slip;

  const value =
    anchored || text.includes('<<')
      ? expandAliases(loaded, text.length, budget, (problem) => failAt(start, problem))
      : loaded;
  return { value, line, warning };
}

function load(section: Section): { values: unknown[]; anchored: boolean; warning?: string } {
  const { file, line, text } = section;
  let anchored = false;
  const listener = (event: EventType, state: State & { anchor?: string | null }): void => {
    if (event === 'open') return;
    anchored ||= state.anchor !== null;
    const problem = notJson(state);
    if (problem) throw new ManifestError(file, line + state.line, problem);
  };
  const lineOf = (error: YAMLException): number =>
    // An error at the very end is placed after the last line break.
    line + Math.min(error.mark.line, linesBefore(text, text.trimEnd().length));

  function attempt(warning?: string): ReturnType<typeof load> {
    const options = { schema: KUBECTL_SCHEMA, json: warning !== undefined, maxDepth: MAX_DEPTH, listener };
    try {
      return { values: loadAll(text, null, options as LoadOptions), anchored, warning };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const at = lineOf(error);
      if (error.reason === 'duplicated mapping key') {
        return attempt(`${file}:${at}: a key is repeated, and its last value is used`);
      }
      throw slipNear(section, at) ?? new ManifestError(file, at, explain(error));
    }
  }
  return attempt();
}

/** Why the node that was just read has no JSON form, if it has none. */
function notJson({ input, position, result }: State): string | undefined {
  const node: unknown = result;
  if (typeof node === 'number' && !Number.isFinite(node)) return 'JSON has no infinity or NaN: quote the value';
  if (typeof node !== 'object') return undefined;
  if (isRecord(node) && Object.hasOwn(node, MAPPING_AS_KEY) && !input.includes(MAPPING_AS_KEY)) {
    return 'a key is a mapping: quote a value that starts with "{{", as templates are not evaluated';
  }
  const isKey = input[position] === ':' && input[position - 1] !== ' ' && input[position - 1] !== '\n';
  return isKey ? 'a key is null, a list or a mapping: quote it' : undefined;
}

function explain({ reason }: YAMLException): string {
  return REMEDIES.find(([start]) => reason.startsWith(start))?.[1] ?? reason.replace(QUOTED_SOURCE, '');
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
