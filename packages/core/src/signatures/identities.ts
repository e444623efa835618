import { messageOf } from '@rukpak/kube';

import { InvalidInput } from '../failure.js';

export type Matcher = (text: string) => boolean;

/**
 * A value is compared letter for letter, because the dots of a host or an address would match anything in a pattern.
 * One that begins with `^` is a regular expression, and must match all of the text.
 */
export async function matcherOf(value: string, field: string): Promise<Matcher> {
  if (!value.startsWith('^')) return (text) => text === value;
  const { RE2JS } = await import('re2js');
  try {
    const pattern = RE2JS.compile(value);
    return (text) => pattern.matches(text);
  } catch (error) {
    throw new InvalidInput(`${field} begins with "^", so it must be a regular expression: ${messageOf(error)}`);
  }
}
