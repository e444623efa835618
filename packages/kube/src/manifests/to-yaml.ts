import { Document, visit } from 'yaml';

import { resolveScalar } from './scalars.js';

/** What kubectl refuses, or takes for a line break, unless it is escaped. The library escapes only some of it. */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** One YAML document that kubectl reads back as `value`. Undefined fields are left out, as in JSON. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'string' && needsQuotes(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, singleQuote: false, doubleQuotedMinMultiLineLength: Infinity })
    .replace(NEEDS_ESCAPE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function needsQuotes(text: string): boolean {
  // A block scalar that starts with white space does not always read back the same.
  return resolveScalar(text) !== text || text === '<<' || /^\s/.test(text) || text.search(NEEDS_ESCAPE) >= 0;
}
