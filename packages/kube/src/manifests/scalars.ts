// kubectl reads YAML with go-yaml v2: most of YAML 1.1, without dates or base 60, and with Go's own number syntax.

export type Scalar = string | number | bigint | boolean | null;

const spellings = (value: Scalar, words: string): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map<string, Scalar>([
  ['', null],
  ...spellings(null, '~ null Null NULL'),
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
  ...spellings(NaN, '.nan .NaN .NAN'),
]);
const LONGEST_WORD = 5;

const STARTS_LIKE_NUMBER = /^[-+\d]/;
const INTEGER = /^([-+]?)(?:(0[xX][\da-fA-F]+|0[bB][01]+|0[oO][0-7]+|[1-9]\d*|0)|0([0-7]+))$/;
const SIGN_AFTER_BINARY_PREFIX = /^0b(?<sign>[-+])(?=[01]+$)/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const BARE_FRACTION = /^\.\d+(?:_\d+)*(?:[eE][-+]?\d+(?:_\d+)*)?$/;
const LONGEST_INTEGER = 128;
const INT64_LIMIT = 2n ** 63n;

/** The value of an unquoted scalar. */
export function resolveScalar(text: string): Scalar {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!STARTS_LIKE_NUMBER.test(text) && !BARE_FRACTION.test(text)) return text;
  const digits = text.replaceAll('_', '');
  return readInteger(digits) ?? readFloat(digits) ?? text;
}

function readInteger(text: string): number | bigint | undefined {
  const match = text.length <= LONGEST_INTEGER && INTEGER.exec(text.replace(SIGN_AFTER_BINARY_PREFIX, '$<sign>0b'));
  if (!match) return undefined;
  const [, sign, literal, octal] = match;
  const value = BigInt(literal ?? `0o${octal}`) * (sign === '-' ? -1n : 1n);
  if (Number.isSafeInteger(Number(value))) return Number(value);
  if (value >= -INT64_LIMIT && value < INT64_LIMIT) return value;
  // An unsigned 64-bit integer is read, and then loses precision on its way through JSON.
  return sign === '' && value < 2n * INT64_LIMIT ? Number(value) : undefined;
}

function readFloat(text: string): number | undefined {
  const value = FLOAT.test(text) ? Number(text) : NaN;
  if (value === 0) return 0;
  return Number.isFinite(value) ? value : undefined;
}
