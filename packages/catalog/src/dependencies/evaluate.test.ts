import { expect, test } from 'vitest';

import { brokenBy, unmetBy } from './evaluate.js';

const THERE = {
  operators: [{ deployment: 'db', package: 'etcd', version: '1.5.0-rc.1' }],
  apis: new Set(['a.io/v1/A']),
};
const [yes, no, cel] = [{ api: 'a.io/v1/A' }, { api: 'a.io/v2/A', providedBy: ['other'] }, { cel: 'true' }];

test.each([
  [{ package: 'etcd', range: '>=1.0.0 <2.0.0' }, undefined],
  [{ package: 'etcd', range: '>=2.0.0' }, 'the package etcd >=2.0.0 (BundleDeployment "db" runs 1.5.0-rc.1)'],
  [{ package: 'vault', range: '>0.0.0', message: 'for keys' }, 'the package vault >0.0.0 (for keys)'],
  [yes, undefined],
  [no, 'the API a.io/v2/A, which the package other provides'],
  [cel, undefined],
  [{ needs: 'all', of: [yes, cel, no] }, 'all of ['],
  [{ needs: 'any', of: [no, yes] }, undefined],
  [{ needs: 'any', of: [no, cel] }, undefined],
  [{ needs: 'any', of: [no] }, 'one of ['],
  [{ needs: 'not', of: [no, cel] }, undefined],
  [{ needs: 'not', of: [no, yes] }, 'the absence of ['],
])('%j lacks %s', (requirement, missing) => {
  expect(unmetBy([requirement], THERE)).toEqual(missing ? [expect.stringContaining(missing)] : []);
});

test('only what is met now can be broken', () => {
  expect(brokenBy([yes, no, cel], THERE, { operators: [], apis: new Set() })).toEqual(['the API a.io/v1/A']);
});
