import { expect, test } from 'vitest';

import { needsReconcile } from './predicates.js';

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
