import fc from 'fast-check';
import { condition } from '@rukpak/lifecycle';
import { expect, test } from 'vitest';

import { capBytes, mergeConditions } from './conditions.js';

test('a capped message fits, and is cut between characters', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 30 }), fc.integer({ min: 4, max: 60 }), (text, limit) => {
      const capped = capBytes(text, limit);
      expect(Buffer.byteLength(capped)).toBeLessThanOrEqual(limit);
      if (Buffer.byteLength(text) <= limit) expect(capped).toBe(text);
      else expect(`${text.slice(0, capped.length - 3)}...`).toBe(capped);
    }),
    { seed: 1 },
  );
});

test('the transition time moves with the status alone, and unmentioned conditions stay', () => {
  const ok = condition('True', 'Healthy', 'fine');
  const first = mergeConditions([], { Installed: ok, Healthy: ok, Progressing: ok, Unpacked: ok }, 1, new Date(0));
  const next = { Installed: { ...ok, message: 'other' }, Healthy: { ...ok, status: 'False' }, Progressing: null };
  expect(mergeConditions(first, next, 2, new Date(1000))).toMatchObject([
    { type: 'Installed', message: 'other', observedGeneration: 2, lastTransitionTime: '1970-01-01T00:00:00Z' },
    { type: 'Healthy', status: 'False', observedGeneration: 2, lastTransitionTime: '1970-01-01T00:00:01Z' },
    { type: 'Unpacked', observedGeneration: 1 },
  ]);
});
