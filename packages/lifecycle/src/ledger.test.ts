import { expect, test } from 'vitest';

import { failedEntry, lastGoodEntry, runningEntry } from './ledger.js';

const good = { state: 'installed', storedBytes: 1 };
test.each([
  ['an upgrade under way', [good, { state: 'applying' }], [0, 0, -1]],
  ['a failed upgrade', [good, { state: 'failed' }], [0, 0, 1]],
  ['a rollback', [good, { state: 'failed' }, { ...good, operation: 'rollback' }], [2, 0, 1]],
  ['an upgrade over one on probation', [good, { ...good, onProbation: true }, { state: 'applying' }], [1, 0, -1]],
  ['a failed first install', [{ state: 'failed' }], [-1, -1, 0]],
])('the running, last good and failed entry after %s', (_what, entries, want) => {
  expect([runningEntry, lastGoodEntry, failedEntry].map((find) => entries.indexOf(find({ entries })))).toEqual(want);
});
