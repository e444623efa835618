import { expect, test } from 'vitest';

import { decideClaim } from './ownership.js';

const ordinary = { adopt: false, isNamespace: false, wantShared: false, isShared: false };

test.each([
  { when: 'is ours', holder: 'us', want: 'update' },
  { when: "is another deployment's", holder: 'another', want: 'conflict' },
  { when: "is another deployment's, under adopt", holder: 'another', adopt: true, want: 'conflict' },
  { when: 'has no owner', holder: 'nobody', want: 'conflict' },
  { when: 'has no owner, under adopt', holder: 'nobody', adopt: true, want: 'adopt' },
  { when: 'is an unowned Namespace', holder: 'nobody', isNamespace: true, want: 'borrow' },
  { when: 'is an unowned Namespace, under adopt', holder: 'nobody', isNamespace: true, adopt: true, want: 'adopt' },
  { when: "is another's Namespace, under adopt", holder: 'another', isNamespace: true, adopt: true, want: 'borrow' },
  { when: 'is a CRD that releases share', holder: 'another', wantShared: true, isShared: true, want: 'update' },
  { when: 'is a CRD that another holds for itself', holder: 'another', wantShared: true, want: 'borrow' },
  { when: "is a chart's CRD that kubectl made", holder: 'nobody', wantShared: true, want: 'borrow' },
  {
    when: "is a chart's CRD that kubectl made, under adopt",
    holder: 'nobody',
    wantShared: true,
    adopt: true,
    want: 'adopt',
  },
  { when: 'is a shared CRD without an owner', holder: 'nobody', wantShared: true, isShared: true, want: 'update' },
  { when: 'is a shared CRD that we want for ourselves', holder: 'another', isShared: true, want: 'conflict' },
])('an object that $when: $want', ({ when, want, ...situation }) => {
  expect(decideClaim({ ...ordinary, ...situation })).toBe(want);
});
