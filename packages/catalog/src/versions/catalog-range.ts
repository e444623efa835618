import { compareVersions, type SemanticVersion } from '@rukpak/api/internal';

import { parseBundleVersion } from './order.js';

export type CatalogRange = (version: SemanticVersion) => boolean;

type Comparison = [operator: string, version: string];

const TESTS: ReadonlyMap<string, (order: number) => boolean> = new Map([
  ...['', '=', '=='].map((operator) => [operator, (order: number) => order === 0] as const),
  ...['!', '!='].map((operator) => [operator, (order: number) => order !== 0] as const),
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
]);

/**
 * Reads a `skipRange` or a `versionRange` as OLM does with the library blang/semver, oddities included, because that
 * is what catalogs are tested against. A prerelease is a version like any other. Undefined for a text that is no range.
 */
export function parseCatalogRange(text: string): CatalogRange | undefined {
  const words = text
    .replace(/([<>=]) +/g, '$1')
    .split(' ')
    .filter((word) => word.length > 1);

  const alternatives: CatalogRange[][] = [[]];
  for (const word of words) {
    if (word === '||') {
      alternatives.push([]);
      continue;
    }
    const [, operator = '', version = ''] = /^(\D*)(.*)$/s.exec(word) ?? [];
    for (const [plain, bound] of withoutWildcard([operator, version])) {
      const [test, parsed] = [TESTS.get(plain), parseBundleVersion(bound)];
      if (!test || !parsed) return undefined;
      alternatives.at(-1)?.push((candidate) => test(compareVersions(candidate, parsed)));
    }
  }
  if (alternatives.some((tests) => tests.length === 0)) return undefined;
  return (version) => alternatives.some((tests) => tests.every((accepts) => accepts(version)));
}

/** Any `x` counts as a wildcard, and `1.x.x` means `1.0.x`. */
function withoutWildcard([operator, version]: Comparison): Comparison[] {
  if (!version.includes('x')) return [[operator, version]];
  const filled = version.replace('.x.x', '.x').replace('.x', '.0');
  const lowest = filled.split('.').length === 2 ? `${filled}.0` : filled;
  const [major = '', minor = ''] = lowest.split('.');
  const given = version.endsWith('.x') ? version.split('.').length : 0;
  const beyond = { 2: `${Number(major) + 1}.0.0`, 3: `${major}.${Number(minor) + 1}.0` }[given] ?? '';

  if (operator === '>=' || operator === '<') return [[operator, lowest]];
  if (operator === '>' || operator === '<=') return [[operator === '>' ? '>=' : '<', beyond]];
  if (!TESTS.has(operator)) return [['', lowest]];
  const isNegated = operator.startsWith('!');
  return [
    [isNegated ? '<' : '>=', lowest],
    [isNegated ? '>=' : '<', beyond],
  ];
}
