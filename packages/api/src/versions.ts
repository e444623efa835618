export interface SemanticVersion {
  numbers: [major: bigint, minor: bigint, patch: bigint];
  prerelease: string[];
}

const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+${IDENTIFIERS})?$`);
const NUMBER = /^\d+$/;

/** As Helm reads a chart's version: with or without a `v`, and with one, two or three numbers. */
export function parseVersion(text: string): SemanticVersion | undefined {
  const [, major, minor = '0', patch = '0', suffix] = VERSION.exec(text) ?? [];
  const prerelease = suffix?.split('.') ?? [];
  if (major === undefined || prerelease.some((part) => /^0\d+$/.test(part))) return undefined;
  return { numbers: [BigInt(major), BigInt(minor), BigInt(patch)], prerelease };
}

/** A tag must have three numbers, or a date such as 20240101 would outrank every release. */
export function isVersionTag(text: string): boolean {
  return /^v?\d+\.\d+\.\d/.test(text) && parseVersion(text) !== undefined;
}

/** Negative if `a` is the lower. What follows a `+` does not count. */
export function compareVersions(a: SemanticVersion, b: SemanticVersion): number {
  const byNumbers = a.numbers.map((number, index) => order(number, b.numbers[index] ?? 0n)).find(Boolean);
  if (byNumbers) return byNumbers;
  if (a.prerelease.length === 0 || b.prerelease.length === 0) return order(b.prerelease.length, a.prerelease.length);
  const byParts = a.prerelease.map((part, index) => compareIdentifiers(part, b.prerelease[index])).find(Boolean);
  return byParts ?? order(a.prerelease.length, b.prerelease.length);
}

/** Undefined unless both texts are versions. */
export function compareVersionTexts(a: string | undefined, b: string | undefined): number | undefined {
  const [first, second] = [parseVersion(a ?? ''), parseVersion(b ?? '')];
  return first && second && compareVersions(first, second);
}

/** Undefined for a branch or a date. */
export function majorOf(text: string | undefined): bigint | undefined {
  return text && /^v\d|\./.test(text) ? parseVersion(text)?.numbers[0] : undefined;
}

function compareIdentifiers(a: string, b: string | undefined): number {
  if (b === undefined) return 1;
  if (NUMBER.test(a)) return NUMBER.test(b) ? order(BigInt(a), BigInt(b)) : -1;
  return NUMBER.test(b) ? 1 : order(a, b);
}

function order<T extends bigint | number | string>(a: T, b: T): number {
  return a < b ? -1 : Number(a > b);
}
