import { expect, test } from 'vitest';

import { parseCatalogRange } from './catalog-range.js';
import { parseBundleVersion } from './order.js';
import vectors from './range-vectors.json' with { type: 'json' };
import { wantedVersions } from './wanted.js';

test.each(vectors.ranges)('the range $range is read as OLM reads it', ({ range, accepts }) => {
  const parsed = parseCatalogRange(range);
  expect(parsed ? vectors.versions.filter((version) => parsed(parseBundleVersion(version))) : null).toEqual(
    accepts === 'panic' ? null : accepts,
  );
});

test.each(vectors.parse)('$text is a version: $valid', ({ text, valid }) => {
  expect(parseBundleVersion(text) !== undefined).toBe(valid);
});

test.each([
  ['1.x', '1.0.0 1.0.1-1 1.0.1 1.0.1+2 1.5.0-20240101'],
  ['>=1.0.1 <2.0.0', '1.0.1-1 1.0.1 1.0.1+2 1.5.0-20240101'],
  ['v1.0.1', '1.0.1 1.0.1+2'],
  ['1.0.1+2', '1.0.1+2'],
  ['1.0.1-1', '1.0.1-1'],
  ['>=1.0.1-2', '1.0.1 1.0.1+2 1.5.0-20240101 2.0.0-rc.1'],
])('catalog.version %s holds %s', (range, expected) => {
  const versions = ['1.0.0', '1.0.1-1', '1.0.1', '1.0.1+2', '1.5.0-20240101', '2.0.0-rc.1'];
  expect(versions.filter((version) => wantedVersions(range)(parseBundleVersion(version))).join(' ')).toBe(expected);
});
