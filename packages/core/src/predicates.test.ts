import { expect, test } from 'vitest';

import { needsReconcile, parseLabelSelector } from './predicates.js';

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

test.each([
  ['its status', { resourceVersion: '2' }, false],
  ['a finalizer added', { finalizers: ['ours', 'more'] }, false],
  ['a finalizer removed', { finalizers: [] }, true],
  ['its spec', { generation: 2 }, true],
  ['a label', { labels: { shard: 'a' } }, true],
  ['a deletion', { deletionTimestamp: '2026-01-01T00:00:00Z' }, true],
  ['a namesake', { uid: 'other' }, true],
])('a change by %s needs a reconcile', (_what, change, want) => {
  const metadata = { name: 'a', uid: 'first', generation: 1, finalizers: ['ours'] };
  expect(needsReconcile({ metadata: { ...metadata, ...change } }, { metadata })).toBe(want);
});
