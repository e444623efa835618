import { compareVersions, isVersionTag, majorOf, parseVersion } from '@rukpak/api/internal';
import fc from 'fast-check';
import semver from 'semver';
import { expect, test } from 'vitest';

import { chooseVersion } from './choose.js';
import vectors from './range-vectors.json' with { type: 'json' };
import { parseRange } from './range.js';

test.each(vectors.ranges)('the range %j takes what Helm takes', (text, expected) => {
  const range = parseRange(text);
  expect(range ? vectors.versions.filter((version) => range(parseVersion(version))).join(' ') : null).toBe(expected);
});

test.each(vectors.parse)('the version %j is read as Helm reads it', (text, expected) => {
  const version = parseVersion(text);
  const spelled = version && [version.numbers.join('.'), version.prerelease.join('.')].filter(Boolean).join('-');
  expect(spelled).toBe(expected?.replace(/\+.*/, ''));
});

test.each([
  ['v1.2.3', true, 1n],
  ['2025.02.03', true, 2025n],
  ['1.2', false, 1n],
  ['v2', false, 2n],
  ['20240101', false, undefined],
  ['main', false, undefined],
  ['sha256-1a2b.sig', false, undefined],
])('the tag %s is in ranges: %s, and has the major version %s', (tag, counts, major) => {
  expect([isVersionTag(tag), majorOf(tag)]).toEqual([counts, major]);
});

const choose = (versions, range) =>
  chooseVersion(
    versions.map((version) => (version.version ? version : { version })),
    { range, field: 'semver', among: 'the tags' },
  );

test.each([
  ['1.2.0 1.10.0 2.0.0 3.0.0-rc.1', '1.x', '1.10.0', '2.0.0'],
  ['v1.2.3 1.2.2', '1.2.3', 'v1.2.3', undefined],
  ['1.2 1.2.5', '1.2', '1.2', '1.2.5'],
  ['1.0.0+2 1.0.0+10', '1.0.0+2', '1.0.0+2', undefined],
  ['1.0.0+2 1.0.0+10', '*', '1.0.0+10', undefined],
  ['1.0.0 1.1.0-rc.1', '>=0.0.0-0', '1.1.0-rc.1', undefined],
])('of %s, %s chooses %s and names %s', (versions, range, version, newerVersion) => {
  expect(choose(versions.split(' '), range)).toEqual({ chosen: { version }, newerVersion });
});

test('of equal versions, the later one wins', () => {
  expect(
    choose(
      [
        { version: '1.0.0+b', created: 1 },
        { version: '1.0.0+a', created: 2 },
      ],
      '*',
    ).chosen.created,
  ).toBe(2);
});

test.each([
  [['1.0.0'], '2.x', 'semver "2.x" matches none of the tags: the highest is 1.0.0'],
  [['1.0.0-rc.1'], '1.x', 'a prerelease needs a range with one'],
  [[], '1.x', 'none is a version such as 1.2.3'],
  [['1.0.0'], 'latest', 'semver "latest" is not a range: write it like'],
])('of %j, %s is refused', (versions, range, message) => {
  expect(() => choose(versions, range)).toThrow(message);
});

const identifier = fc.oneof(fc.nat(11).map(String), fc.constantFrom('rc', 'alpha', 'A', '1a', '-'));
const version = fc
  .tuple(fc.array(fc.nat(2), { minLength: 3, maxLength: 3 }), fc.array(identifier, { maxLength: 3 }))
  .map(([numbers, parts]) => [numbers.join('.'), parts.join('.')].filter(Boolean).join('-'));

test('versions are ordered as npm orders them', () => {
  const property = fc.property(
    version,
    version,
    (a, b) => compareVersions(parseVersion(a), parseVersion(b)) === semver.compare(a, b),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('the order of a listing never decides', () => {
  const spelled = fc
    .tuple(fc.constantFrom('', 'v'), version, fc.constantFrom('', '+1', '+01'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(spelled, { minLength: 1 }), (versions) => {
      expect(choose(versions.toReversed(), '>=0.0.0-0')).toEqual(choose(versions, '>=0.0.0-0'));
    }),
    { seed: 1 },
  );
});
