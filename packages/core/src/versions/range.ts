import { RANGE_PATTERN, compareVersions, parseVersion, type SemanticVersion } from '@rukpak/api/internal';

/** A version in a range. `given` counts its numbers up to the first that is left out or a wildcard. */
interface Bound extends SemanticVersion {
  given: number;
}

type Test = (version: SemanticVersion, bound: Bound) => boolean;

export type Range = (version: SemanticVersion) => boolean;

const SYNTAX = new RegExp(RANGE_PATTERN);
const COMPARISON = /([!<>=~^]*) *v?([\dxX*.]+)(-[^\s,+]+)?[^\s,]*/g;

const shares = (count: number, { numbers }: SemanticVersion, bound: Bound): boolean =>
  numbers.slice(0, count).every((number, index) => number === bound.numbers[index]);
const isPartial = ({ given }: Bound): boolean => given === 1 || given === 2;

const atLeast: Test = (version, bound) => compareVersions(version, bound) >= 0;

const above: Test = (version, bound) =>
  compareVersions(version, bound) > 0 && !(isPartial(bound) && shares(bound.given, version, bound));

const atMost: Test = (version, bound) =>
  compareVersions(version, bound) <= 0 || (bound.given < 3 && shares(bound.given || 2, version, bound));

const tilde: Test = (version, bound) => {
  const isAnything = !isPartial(bound) && bound.numbers.every((number) => number === 0n);
  return atLeast(version, bound) && (isAnything || shares(Math.min(bound.given, 2), version, bound));
};

const caret: Test = (version, bound) => {
  const upToFirstPositive = bound.numbers.findIndex((number) => number > 0n) + 1;
  return atLeast(version, bound) && shares(upToFirstPositive || bound.given || 3, version, bound);
};

const equal: Test = (version, bound) =>
  bound.given < 3 ? tilde(version, bound) : compareVersions(version, bound) === 0;

const unequal: Test = (version, bound) => {
  if (!isPartial(bound)) return compareVersions(version, bound) !== 0;
  const hasOtherPrerelease = bound.given === 2 && version.prerelease.join() !== bound.prerelease.join();
  return !shares(bound.given, version, bound) || hasOtherPrerelease;
};

const TESTS: Record<string, Test> = {
  '': equal,
  '=': equal,
  '!=': unequal,
  '>': above,
  '>=': atLeast,
  '=>': atLeast,
  '<': (version, bound) => !atLeast(version, bound),
  '<=': atMost,
  '=<': atMost,
  '~': tilde,
  '~>': tilde,
  '^': caret,
};

/** Reads a range in Helm's dialect. Undefined for a text that is none. */
export function parseRange(text: string): Range | undefined {
  if (!SYNTAX.test(text)) return undefined;
  const alternatives = text.split('||').map(parseComparisons);
  if (alternatives.includes(undefined)) return undefined;
  return (version) => alternatives.some((accepts) => accepts?.(version));
}

/** Prereleases count only if one of the bounds is a prerelease, and then all of them do. */
function parseComparisons(text: string): Range | undefined {
  const spelledOut = text.replace(/([^\s,]+) +- +([^\s,]+)/g, '>=$1 <=$2');
  const comparisons: [Test, Bound][] = [];
  for (const [, operator = '', numbers = '', prerelease = ''] of spelledOut.matchAll(COMPARISON)) {
    const given = /^\d+(\.\d+)*/.exec(numbers)?.[0];
    const [test, version] = [TESTS[operator], parseVersion(`${given ?? 0}${prerelease}`)];
    if (!test || !version) return undefined;
    comparisons.push([test, { ...version, given: given?.split('.').length ?? 0 }]);
  }
  const takesPrereleases = comparisons.some(([, { prerelease }]) => prerelease.length > 0);
  return (version) =>
    (takesPrereleases || version.prerelease.length === 0) && comparisons.every(([test, bound]) => test(version, bound));
}
