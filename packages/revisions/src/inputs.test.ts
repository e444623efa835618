import type { BundleDeploymentSpec } from '@rukpak/api';
import { templateHash } from '@rukpak/core';
import { expect, test } from 'vitest';

import type { BuildRequest } from './build/request.js';
import { digestOf, inputDigest, specDigest } from './inputs.js';

const SPEC: BundleDeploymentSpec = {
  provisionerClassName: 'plain',
  template: { spec: { provisionerClassName: 'plain', source: { type: 'http', http: { url: 'http://127.0.0.1/a' } } } },
};

function digestsOf(changes: Partial<BundleDeploymentSpec>): string[] {
  const spec = { ...SPEC, ...changes };
  return [specDigest(spec), inputDigest('content', { bundleClass: 'plain', spec } as BuildRequest)];
}

test.each([{}, { patches: [] }, { healthChecks: [{ healthy: 'true' }] }])(
  '%j leaves the digests as released',
  (spec) => {
    expect(digestsOf(spec)).toEqual([
      digestOf(templateHash(SPEC.template), undefined),
      digestOf('content', 'plain', undefined, undefined),
    ]);
  },
);

test('each patch, their order and syncWaves count in both digests', () => {
  const [a, b] = [{ patch: 'a: 1' }, { patch: 'a: 1', target: { kind: 'Pod' } }];
  const specs = [
    {},
    { syncWaves: true },
    { syncWaves: false },
    ...[[a], [b], [a, b], [b, a]].map((patches) => ({ patches })),
  ];
  expect(new Set(specs.flatMap(digestsOf)).size).toBe(specs.length * 2);
});
