/** A Map is a Go map, whose keys are sorted. An object is a Go struct: its fields keep their order. */
export type GoValue =
  string | boolean | null | readonly GoValue[] | Map<string, string> | { [field: string]: GoValue | undefined };

const SHORT_ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** What the JSON encoder of Go 1.20 writes. RukPak hashed that text, so no byte of it may change. */
export function canonicalJson(value: GoValue): string {
  return `${encode(value)}\n`;
}

/** Go's `omitempty`. */
export function omitEmpty<T extends string | boolean | readonly GoValue[] | Map<string, string>>(
  value: T | null | undefined,
): T | undefined {
  if (value instanceof Map) return value.size > 0 ? value : undefined;
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  return value || undefined;
}

function encode(value: GoValue): string {
  if (typeof value === 'string') return quote(value);
  if (value === null || typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(encode).join(',')}]`;
  const members: [string, GoValue | undefined][] =
    value instanceof Map
      ? [...value].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
      : Object.entries(value);
  const written = members.flatMap(([key, member]) => (member === undefined ? [] : `${quote(key)}:${encode(member)}`));
  return `{${written.join(',')}}`;
}

function quote(text: string): string {
  const escaped = text.replace(
    /["\\<>&\u2028\u2029]|[^ -\uffff]/g,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `"${escaped}"`;
}
