import type { BundleDeploymentSpec } from '@rukpak/api';
import { expect, test } from 'vitest';

import { verifyOf } from './verify-options.js';

const identities = [{ issuer: 'old', subject: 'ann' }];
const current = { verify: { secret: 'keys', identities } } as BundleDeploymentSpec;

test.each([
  { flags: {}, want: undefined },
  { flags: { verifySecret: 'other' }, want: { secret: 'other', identities } },
  {
    flags: { verifyIssuer: 'new', verifySubject: ['bo'] },
    want: { secret: 'keys', identities: [{ issuer: 'new', subject: 'bo' }] },
  },
])('$flags give $want', ({ flags, want }) => {
  expect(verifyOf(flags, current)).toEqual(want);
});

test.each([
  { flags: { verifySecret: '' }, error: 'give --verify-secret' },
  { flags: { verifySecret: './cosign.pub' }, error: 'not a file or a namespace' },
  { flags: { verifySecret: 'rukpak-system/keys' }, error: 'not a file or a namespace' },
  { flags: { verifySecret: 'keys', verifySubject: ['bo'] }, error: 'give both' },
  { flags: { verifySecret: 'keys', verify: false }, error: '--no-verify cannot go' },
])('$flags are refused', ({ flags, error }) => {
  expect(() => verifyOf(flags)).toThrow(error);
});
