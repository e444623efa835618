import { stringifyJson } from './json.js';

export const APPLY_PATCH = 'application/apply-patch+yaml';

// YAML refuses these characters, or takes them for line breaks. An escaped backslash is matched only to pass over it.
const UNSAFE = /\\\\|\\ud[89a-f]\w\w|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(:?)/g;
/** YAML looks 1024 characters ahead for a key's colon, and escaping makes at most six characters of one. */
const LONGEST_SAFE_KEY = 170;

/** The API server reads an apply as YAML 1.1, to which not all JSON means the same. This text does. */
export function stringifyApplyPatch(object: unknown): string {
  const text = stringifyJson(object).replace(UNSAFE, escape);
  if (!hasLongKey(object)) return text;
  return text.replace(STRING, (token, colon: string) => (colon && token.length > 1000 ? `? ${token} ` : token));
}

function escape(match: string): string {
  if (match === '\\\\') return match;
  // Half a surrogate pair is no character. The server's JSON reader replaces it likewise.
  if (match.length > 1) return '\\ufffd';
  return `\\u${match.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function hasLongKey(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(hasLongKey);
  return Object.entries(value).some(([key, member]) => key.length > LONGEST_SAFE_KEY || hasLongKey(member));
}
