import { expect, test } from 'vitest';

import { misplacedChecks } from './warn-of-misplaced-checks.js';

const OBJECTS = [
  { apiVersion: 'apps/v1', kind: 'Deployment' },
  { apiVersion: 'v1', kind: 'Service' },
];

test.each([
  { check: { kind: 'Deployment' }, says: 'write group "apps" and kind "Deployment"' },
  { check: { group: 'apps', kind: 'deployment' }, says: 'write group "apps" and kind "Deployment"' },
  { check: { group: 'core', kind: 'Service' }, says: 'write group "" and kind "Service"' },
  { check: { group: 'apps', kind: 'Deployment' } },
  { check: { group: 'apps' } },
  { check: { group: 'batch', kind: 'Job' } },
  { check: { group: 'serving.knative.dev', kind: 'Service' } },
])('a check of $check: $says', ({ check, says }) => {
  expect(misplacedChecks([{ ...check, healthy: 'true' }], OBJECTS)).toEqual(
    says ? [expect.stringContaining(says)] : [],
  );
});
