import { parseJson, stringifyJson } from '../json.js';
import { aliasBudget, MAX_DEPTH, type AliasBudget } from './limits.js';
import { ManifestError } from './manifest-error.js';
import { decode, linesBefore, splitSections, type Document, type Section } from './source-text.js';
import { readYamlDocument } from './yaml-document.js';

const REPLACEMENT = '\ufffd';

/** Every non-empty document of a YAML or JSON stream, with scalars as kubectl reads them. */
export function parseYaml(file: string, content: Buffer | string): unknown[] {
  return Array.from(readDocuments(file, content, aliasBudget()), ({ value }) => value);
}

export function* readDocuments(file: string, content: Uint8Array | string, budget: AliasBudget): Generator<Document> {
  const { text, lossy } = decode(content);
  for (const section of splitSections(file, text)) {
    for (const document of readSection(section, budget)) {
      // kubectl would install the damaged text without a word. In a comment it does no harm.
      if (lossy && stringifyJson(document.value).includes(REPLACEMENT)) {
        const line = section.line + linesBefore(section.text, section.text.indexOf(REPLACEMENT));
        throw new ManifestError(file, line, 'the text is not valid UTF-8: save the file as UTF-8');
      }
      yield document;
    }
  }
}

/** JSON objects for as long as there are any, then YAML. */
function* readSection(section: Section, budget: AliasBudget): Generator<Document> {
  let { text, line } = section;
  for (let json = leadingJson(text); json; json = leadingJson(text)) {
    yield { value: json.value, line: line + linesBefore(text, text.indexOf('{')) };
    line += linesBefore(text.slice(0, json.end), json.end);
    text = text.slice(json.end);
  }
  const document = readYamlDocument({ file: section.file, line, text }, budget);
  if (document) yield document;
}

/** What is broken or too deep is left to the YAML reader, whose errors have a line and no excerpt. */
function leadingJson(text: string): { value: unknown; end: number } | undefined {
  if (!/^[ \t\n]*\{/.test(text)) return undefined;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length && depth <= MAX_DEPTH; at += 1) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth += 1;
    else if ((character === '}' || character === ']') && --depth === 0) {
      try {
        return { value: parseJson(text.slice(0, at + 1)), end: at + 1 };
      } catch {
        return undefined;
      }
    }
  }
  return undefined;
}
