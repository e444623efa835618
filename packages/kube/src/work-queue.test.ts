import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { WorkQueue } from './work-queue.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Each reconcile takes 10 ms of the fake clock, then ends as `outcome` says. */
function queueOf(outcome = () => undefined, concurrency = 2) {
  const runs = [];
  const reconcile = async (key) => {
    runs.push(key);
    await new Promise((resolve) => setTimeout(resolve, 10));
    return outcome(runs.length);
  };
  return { runs, queue: new WorkQueue({ reconcile, concurrency, firstRetryMs: 100 }) };
}

test('keys collect until the start, and then run a few at a time', async () => {
  const { queue, runs } = queueOf();
  for (const key of ['a', 'b', 'a', 'c']) queue.add(key);
  await vi.advanceTimersByTimeAsync(50);
  expect(runs).toEqual([]);
  queue.start();
  await vi.advanceTimersByTimeAsync(1);
  expect([runs, queue.depth, queue.active]).toEqual([['a', 'b'], 1, 2]);
  await vi.runAllTimersAsync();
  expect(runs).toEqual(['a', 'b', 'c']);
});

test('events during a reconcile collapse into one more, after it', async () => {
  const { queue, runs } = queueOf();
  queue.start();
  for (let event = 0; event < 4; event++) {
    queue.add('a');
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(runs).toEqual(['a']);
  await vi.runAllTimersAsync();
  expect(runs).toEqual(['a', 'a']);
});

test('a failure is retried ever later, until it passes', async () => {
  const { queue, runs } = queueOf((run) => (run < 3 ? Promise.reject(new Error('not yet')) : undefined));
  queue.start();
  queue.add('a');
  await vi.advanceTimersByTimeAsync(280);
  expect(runs).toHaveLength(2);
  await vi.runAllTimersAsync();
  expect(runs).toHaveLength(3);
});

test('draining ends what runs, and starts nothing more', async () => {
  const { queue, runs } = queueOf(() => ({ requeueAfterMs: 5 }), 1);
  queue.start();
  queue.add('a');
  queue.add('b');
  await vi.advanceTimersByTimeAsync(1);
  const drained = queue.drain();
  await vi.runAllTimersAsync();
  await drained;
  expect([runs, queue.active]).toEqual([['a'], 0]);
});
