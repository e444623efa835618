import { expect, test } from 'vitest';

import { parseLabelSelector } from './label-selector.js';

test.each([
  ['', [true, true, true]],
  ['shard', [true, true, false]],
  ['!shard', [false, false, true]],
  ['shard=a', [true, false, false]],
  ['shard == a', [true, false, false]],
  ['shard!=a', [false, true, true]],
  ['shard in (a, b), shard!=b', [true, false, false]],
  ['shard notin (a,b)', [false, false, true]],
])('the selector "%s" matches shard a, shard b and no shard: %j', (text, want) => {
  expect([{ shard: 'a' }, { shard: 'b' }, undefined].map(parseLabelSelector(text).matches)).toEqual(want);
});

test.each(['shard=a,', '!shard=a', 'shard in a', 'shard>1'])('the selector "%s" is refused', (text) => {
  expect(() => parseLabelSelector(text)).toThrow('is not a label requirement');
});
