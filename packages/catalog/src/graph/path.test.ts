import fc from 'fast-check';
import { expect, test } from 'vitest';

import { channelOf, packageOf } from '../choose.js';
import { catalogOf, jsonStream, packageBlobs } from '../fixtures.js';
import { wantedVersions } from '../versions/wanted.js';
import { graphOf } from './graph.js';
import vectors from './next-version-vectors.json' with { type: 'json' };
import { findPath } from './path.js';
import { walkProblems } from './walk-check.js';

function graphFrom(entries) {
  const owner = packageOf(catalogOf({ 'p.json': jsonStream(packageBlobs('p', entries)) }), 'p');
  return graphOf(owner, channelOf(owner));
}

/** Such as `2<1 3<2!1 4~<4.0.0`: `<` replaces, `!` skips, `~` is a skipRange, and a leading `-` is deprecated. */
function drawn(text) {
  return text.split(' ').map((word) => {
    const [, deprecated, major, replaces, skips, skipRange] = /^(-?)(\d+)(?:<(\d+))?(?:!([\d,]+))?(?:~(.*))?$/.exec(
      word,
    );
    const named = (number) => `p.v${number}.0.0`;
    return {
      version: `${major}.0.0`,
      deprecated: Boolean(deprecated),
      replaces: replaces && named(replaces),
      skips: skips?.split(',').map(named),
      skipRange,
    };
  });
}

test.each(vectors.channels)('in $channel, each next step is that of one of the OLMs', ({ entries, rows }) => {
  const graph = graphFrom(entries);
  for (const [name, ...theirs] of rows) {
    const from = name && entries.find((entry) => entry.name === name);
    expect(theirs).toContain(findPath(graph, from ?? undefined, () => true).steps[0]?.entry.name ?? '');
  }
});

test.each([
  ['goes through versions outside the range', '1 2<1 3<2 4<3 5<4', 1, '4.x', '2 3 4'],
  ['jumps as far as it can', '1 2<1 3<2 4<3~<4.0.0 5<4', 1, '', '4 5'],
  ['does not jump past the range', '1 2<1 3<2 4<3~<4.0.0', 1, '3.x', '2 3'],
  ['passes by a deprecated step', '1 2<1 -3<2~<3.0.0 4<3~2.0.0', 1, '', '2 4'],
  ['passes by a skipped step', '1 2<1 3<1 4<2!3', 1, '', '2 4'],
  ['takes such a step if there is no other', '1 -2<1 3!2', 1, '', '2 3'],
  ['passes by a dead end', '1 2<1 3<1 4<2', 1, '', '2 4'],
  ['starts from a bundle that the catalog has dropped', '3<2 4<3', 2, '', '3 4'],
  ['goes as far as there is a path', '1 2<1 3 4<3', 1, '', '2'],
  ['never goes back, even by an open skipRange', '1~>=1.0.0 2<1 3<2', 3, '1.x', ''],
  ['nor from outside the channel', '1~>=1.0.0 2<1', 7, '', ''],
])('a path %s', (_what, entries, from, range, expected) => {
  const start = { name: `p.v${from}.0.0`, version: `${from}.0.0` };
  const { steps } = findPath(graphFrom(drawn(entries)), start, wantedVersions(range));
  expect(steps.map(({ version }) => version.numbers[0]).join(' ')).toBe(expected);
});

test.each([
  ['1<3 2<1 3<2 4<3', 'has a cycle, p.v3.0.0 -> p.v1.0.0 -> p.v2.0.0 -> p.v3.0.0'],
  ['1<1', 'has a cycle, p.v1.0.0 -> p.v1.0.0'],
])('%s %s', (entries, message) => {
  expect(() => graphFrom(drawn(entries))).toThrow(message);
});

test('in any graph each step is an edge, no bundle is visited twice, and the head is reached if it can be', () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const small = fc.nat(11);
  const node = fc.record({
    replaces: maybe(small),
    skips: fc.array(small, { maxLength: 1 }),
    range: maybe(fc.tuple(small, maybe(small))),
    deprecated: fc.boolean(),
  });
  const majors = fc.uniqueArray(small, { minLength: 1 });
  const property = fc.property(majors, fc.array(node, { minLength: 12, maxLength: 12 }), (order, nodes) => {
    // Versions are in any order, and an entry names only those before it, so that there is no cycle.
    const entries = order.map((major, index) => {
      const { replaces, skips, range, deprecated } = nodes[index];
      const earlier = (pick) => `p.v${index > 0 ? order[pick % index] : 99}.0.0`;
      const skipRange = range && `>=${range[0]}.0.0${range[1] === undefined ? '' : ` <${range[1]}.0.0`}`;
      return {
        version: `${major}.0.0`,
        replaces: replaces === undefined ? undefined : earlier(replaces),
        skips: skips.map(earlier),
        skipRange,
        deprecated,
      };
    });
    const graph = graphFrom(entries);
    expect(graph.nodes.flatMap((start) => walkProblems(graph, start))).toEqual([]);
  });
  fc.assert(property, { seed: 16, numRuns: 500 });
});
