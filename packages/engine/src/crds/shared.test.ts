import { CRD } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { manifestHash } from '../digest.js';
import { HASH_ANNOTATION, withMetadata } from '../marks.js';
import { chooseSharedCrd, isSameManifest, standingInFor } from './shared.js';

function crd(spec, names = ['v1']) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } };
  return { ...CRD, metadata: { name: 'a' }, spec: { versions: names.map((name) => ({ name, schema })) } };
}
const fields = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
const VERSIONS = {
  old: crd(fields('size')),
  new: crd(fields('size', 'color')),
  other: crd(fields('size', 'shape')),
  reworded: crd({ ...fields('size'), description: 'A gadget.' }),
  open: crd({ 'x-kubernetes-preserve-unknown-fields': true }),
  fewValues: crd({ properties: { size: { type: 'string', enum: ['s'] } } }),
  moreValues: crd({ properties: { size: { type: 'string', enum: ['s', 'm'] } } }),
  twoVersions: crd(fields('size'), ['v1', 'v2']),
};
VERSIONS.otherAfterRollback = standingInFor(VERSIONS.other, VERSIONS.new);
const COLOR = ['spec.color in v1'];

test.each([
  { when: 'a newer chart is installed', live: 'old', wants: 'new', leaves: false },
  { when: 'an older chart is installed', live: 'new', wants: 'old', leaves: true, lacks: COLOR },
  { when: 'it lacks a version', live: 'twoVersions', wants: 'old', leaves: true, lacks: ['version v2'] },
  { when: 'it lacks a value', live: 'moreValues', wants: 'fewValues', leaves: true, lacks: ['spec.size: "m" in v1'] },
  { when: 'it both adds and lacks', live: 'new', wants: 'other', leaves: false, lacks: COLOR },
  { when: 'it has the same fields', live: 'old', wants: 'reworded', leaves: false },
  { when: 'it accepts any field', live: 'new', wants: 'open', leaves: false },
  { when: 'only the values change', live: 'new', wants: 'other', previous: 'other', leaves: true },
  { when: 'they change after a rollback', live: 'new', wants: 'other', previous: 'otherAfterRollback', leaves: true },
  { when: 'one release is downgraded', live: 'new', wants: 'old', previous: 'new', leaves: true, lacks: COLOR },
  { when: 'its only release is downgraded', live: 'new', wants: 'old', previous: 'new', alone: true, leaves: false },
  { when: 'a repair finds an older version', live: 'old', wants: 'new', installed: true, leaves: false },
  { when: 'a repair finds a newer version', live: 'new', wants: 'old', installed: true, leaves: true },
  { when: 'a repair would add and drop', live: 'new', wants: 'other', installed: true, leaves: true },
  { when: 'a repair finds other words', live: 'old', wants: 'reworded', installed: true, leaves: true },
  { when: 'a repair finds its own version', live: 'new', wants: 'new', installed: true, leaves: true },
])('a shared CRD, when $when', ({ live, wants, previous, installed = false, alone = false, leaves, lacks = [] }) => {
  const applied = withMetadata(VERSIONS[live], { annotations: { [HASH_ANNOTATION]: manifestHash(VERSIONS[live]) } });
  const wanted = { manifest: VERSIONS[wants], installed, previous: VERSIONS[previous] };
  expect(chooseSharedCrd(wanted, applied, alone)).toEqual({ leaves, lacks });
});

test.each([
  ['new', 'new', true],
  ['new', 'other', false],
  ['otherAfterRollback', 'new', true],
  ['otherAfterRollback', 'other', false],
])('%s and then %s is the same manifest: %s', (previous, next, isSame) => {
  expect(isSameManifest(VERSIONS[previous], VERSIONS[next])).toBe(isSame);
});
