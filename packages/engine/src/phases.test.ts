import fc from 'fast-check';
import { expect, test } from 'vitest';

import { inPhases } from './phases.js';

const IN_ORDER = [
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['rbac.authorization.k8s.io/v1', 'Role'],
  ['rbac.authorization.k8s.io/v1', 'RoleBinding'],
  ['apps/v1', 'Deployment'],
  // A custom kind that is named like a built-in one.
  ['example.com/v1', 'Namespace'],
  ['admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration'],
].map(([apiVersion, kind], rank) => ({ apiVersion, kind, rank }));

test('any bundle comes out whole, one rank to a phase, in order', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...IN_ORDER)), (objects) => {
      const ranks = IN_ORDER.map(({ rank }) => objects.filter((object) => object.rank === rank));
      expect(inPhases(objects)).toEqual(ranks.filter((phase) => phase.length > 0));
    }),
    { seed: 1 },
  );
});
