import { keyOf } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { digestOf } from './inputs.js';
import { inventoryOf, without } from './revision.js';

const ref = (name, apiVersion = 'example.com/v1') => ({ apiVersion, kind: 'Widget', name });
const names = (refs) => refs.map(({ name }) => name).sort();

test('what is pruned is what the next revision lacks, whatever its version', () => {
  const some = fc.subarray(['a', 'b', 'c', 'd', 'e']);
  fc.assert(
    fc.property(some, some, (before, after) => {
      const pruned = without(
        before.map((name) => ref(name)),
        after.map((name) => ref(name, 'example.com/v2')),
      );
      expect(names(pruned)).toEqual(before.filter((name) => !after.includes(name)));
    }),
    { seed: 1 },
  );
});

test.each([
  [{ state: 'applying' }, ['dropped', 'hook', 'new']],
  [{ state: 'failed' }, ['dropped', 'hook', 'new']],
  [{ state: 'failed', pruned: true }, ['hook', 'new']],
  [{ state: 'installed' }, ['adopted', 'dropped', 'hook', 'new', 'superseded']],
  [{ state: 'installed', pruned: true }, ['adopted', 'hook', 'new']],
])('under %o the inventory is %j', (entry, want) => {
  const object = (name) => ({ ...ref(name), metadata: { name } });
  const revision = {
    objects: [object('new'), object('adopted')],
    hooks: [object('hook'), object('hook')],
    leftovers: [ref('dropped'), { ...ref('superseded'), unlabelled: true }],
    spared: [],
    inherited: [keyOf(ref('adopted'))],
  };
  expect(names(inventoryOf(entry, revision))).toEqual(want);
});

test('the stored digest is SHA-256 of the JSON with sorted keys', () => {
  expect(digestOf({ b: [2, 1], a: null }, undefined)).toBe(
    '4ca6c2fe53ce11246b4537ea0663806071875c9a55e1ffa2fd0796e57c034ed2',
  );
});
