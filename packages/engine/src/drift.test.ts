import { expect, test } from 'vitest';

import { isIntact } from './drift.js';

const podWith = (container) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'a' },
  spec: { containers: [{ name: 'main', ...container }] },
});
const liveWith = (container, owned) => {
  const fieldsV1 = { 'f:spec': { 'f:containers': { 'k:{"name":"main"}': { '.': {}, 'f:name': {}, ...owned } } } };
  const managedFields = [{ manager: 'rukpak', operation: 'Apply', fieldsV1 }];
  return { ...podWith(container), metadata: { name: 'a', managedFields } };
};
const manifest = podWith({ image: 'app:1' });

test.each([
  { when: 'is as declared', live: liveWith({ image: 'app:1' }, { 'f:image': {} }), want: true },
  { when: 'was rewritten at admission', live: liveWith({ image: 'mirror/app:1' }, { 'f:image': {} }), want: true },
  { when: 'has a neighbour added', live: liveWith({ image: 'app:1', tty: true }, { 'f:image': {} }), want: true },
  { when: 'was edited', live: liveWith({ image: 'app:2' }, {}), want: false },
  { when: 'was edited and set back', live: liveWith({ image: 'app:1' }, {}), want: false },
  { when: 'was never applied by us', live: manifest, want: false },
])('a field that $when is intact: $want', ({ live, want }) => {
  expect(isIntact(manifest, live)).toBe(want);
});

test("by value, somebody else's equal value counts", () => {
  expect(isIntact(manifest, liveWith({ image: 'app:1' }, {}), { byValue: true })).toBe(true);
  expect(isIntact(manifest, liveWith({ image: 'app:2' }, {}), { byValue: true })).toBe(false);
});
