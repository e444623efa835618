import fc from 'fast-check';
import { expect, test } from 'vitest';

import { overlay } from './overlay.js';
import { isStoredFormOf } from './stored-form.js';

const objectWith = (spec) => ({ apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a' }, spec });
const entry = (manager, operation, fields) => fields && { manager, operation, fieldsV1: { 'f:spec': fields } };

/** `ours` and `theirs` are field sets within `spec`. */
function laid({ declared, live, former, ours, theirs, ignored }) {
  const managedFields = [entry('rukpak', 'Apply', ours), entry('somebody', 'Update', theirs)].filter(Boolean);
  const { merged, drift, doubts, needsPatch } = overlay({
    object: objectWith(declared),
    live: { ...objectWith(live), metadata: { name: 'a', managedFields } },
    former: former && [objectWith(former)],
    ignored,
  });
  const verdict = drift.length > 0 ? 'drift' : doubts.length > 0 ? 'doubt' : 'intact';
  return { spec: merged.spec, verdict: needsPatch ? `${verdict}, patch` : verdict };
}

const a = { 'f:a': {} };
const aWithB = { 'f:a': { 'f:b': {} } };
const listOf = (...keys) => ({ 'f:a': Object.fromEntries(keys.map((key) => [`k:{"k":${key}}`, { '.': {} }])) });

// prettier-ignore
test.each([
  { when: 'is as declared', declared: { a: 1 }, live: { a: 1 }, ours: a, verdict: 'intact' },
  { when: 'was edited and set back', declared: { a: 1 }, live: { a: 1 }, theirs: a, verdict: 'intact' },
  { when: 'was edited', declared: { a: 1 }, live: { a: 2 }, theirs: a, verdict: 'drift' },
  { when: 'was removed', declared: { a: false }, live: {}, verdict: 'drift' },
  { when: 'is a zero that the server drops', declared: { a: false }, live: {}, ours: a, verdict: 'intact' },
  { when: 'was rewritten at admission', declared: { a: 'x' }, live: { a: 'mirror/x' }, ours: a, verdict: 'doubt' },
  { when: 'has a neighbour added', declared: { a: 1 }, live: { a: 1, b: 2 }, ours: a, theirs: { 'f:b': {} }, verdict: 'intact', spec: { a: 1, b: 2 } },
  { when: 'is an empty selector that was narrowed', declared: { a: {} }, live: { a: { b: 1 } }, theirs: a, verdict: 'drift' },
  { when: 'is an empty map that was filled', declared: { a: {} }, live: { a: { b: 1 } }, ours: a, theirs: aWithB, verdict: 'drift, patch' },
  { when: 'is an empty map that was filled with leave', declared: { a: {} }, live: { a: { b: 1 } }, ours: a, theirs: aWithB, ignored: [['spec', 'a', 'b']], verdict: 'intact', spec: { a: { b: 1 } } },
  { when: 'is an empty map with defaults', declared: { a: {} }, live: { a: { b: 1 } }, ours: a, verdict: 'intact' },
  { when: 'is a null that was set', declared: { a: null }, live: { a: 1 }, theirs: a, verdict: 'drift, patch' },
  { when: 'is dropped', declared: { c: 1 }, former: { a: 1 }, live: { a: 1, c: 1 }, ours: { ...a, 'f:c': {} }, verdict: 'intact' },
  { when: 'is dropped after an edit', declared: { c: 1 }, former: { a: 1 }, live: { a: 2, c: 1 }, theirs: a, verdict: 'intact, patch' },
  { when: 'is a dropped map with an addition', declared: { c: 1 }, former: { a: { d: 1 } }, live: { a: { b: 1, d: 1 }, c: 1 }, ours: { 'f:a': { 'f:d': {} } }, theirs: aWithB, verdict: 'intact', spec: { a: { b: 1 }, c: 1 } },
  { when: 'is a list with an entry added', declared: { a: [{ k: 1 }] }, live: { a: [{ k: 2 }, { k: 1 }] }, ours: listOf(1), theirs: listOf(2), verdict: 'intact', spec: { a: [{ k: 2 }, { k: 1 }] } },
  { when: 'is a list with a key edited', declared: { a: [{ k: 1, v: 1 }] }, live: { a: [{ k: 2, v: 1 }] }, theirs: listOf(2), verdict: 'drift, patch' },
  { when: 'is a list with an entry doubled', declared: { a: [{ k: 1 }] }, live: { a: [{ k: 1 }, { k: 1, v: 2 }] }, theirs: listOf(1), verdict: 'drift, patch' },
  { when: 'is a list in another order', declared: { a: [{ k: 1 }, { k: 2 }] }, live: { a: [{ k: 2 }, { k: 1 }] }, ours: listOf(1, 2), verdict: 'doubt' },
])('a field that $when: $verdict', ({ when, verdict, spec, ...situation }) => {
  expect(laid(situation)).toEqual({ verdict, spec: spec ?? situation.declared });
});

test('whatever was live, the merged object has every declared value, and laying it again finds nothing', () => {
  const key = fc.constantFrom('a', 'b', 'c');
  const { record } = fc.letrec((tie) => ({
    record: fc.dictionary(key, fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2)), tie('record')), {
      noNullPrototype: true,
    }),
  }));
  fc.assert(
    fc.property(record, record, record, (declared, former, live) => {
      const { spec } = laid({ declared, former, live });
      expect(spec).toMatchObject(declared);
      expect(laid({ declared, live: spec })).toEqual({ spec, verdict: 'intact' });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['1000m', '1', true],
  [0.5, '500m', true],
  ['1024Mi', '1Gi', true],
  ['1e3', '1k', true],
  ['1Mi', '1M', false],
  [2, 3, false],
  [[{ port: 80 }], [{ port: 80, protocol: 'TCP' }], true],
  [['a'], ['a', 'b'], false],
])('%j stored as %j is the same: %s', (declared, live, want) => {
  expect(isStoredFormOf(declared, live)).toBe(want);
});
