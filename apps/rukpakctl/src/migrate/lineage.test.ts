import { BUNDLE, BUNDLE_DEPLOYMENT, HELM_PROVISIONER, TEMPLATE_HASH_LABEL, ownerLabels } from '@rukpak/api';
import type { Bundle, BundleDeployment } from '@rukpak/api';
import { templateHash } from '@rukpak/core';
import { expect, test } from 'vitest';

import { hasPendingChange, traceLineage } from './lineage.js';

const spec = { provisionerClassName: HELM_PROVISIONER, source: { type: 'upload', upload: {} } };
const template = { metadata: { labels: { bundleDigest: 'new' } }, spec };

function bundle(hash: string, bundleDigest: string): Bundle {
  const labels = { ...ownerLabels('shop'), [TEMPLATE_HASH_LABEL]: hash, bundleDigest };
  return { ...BUNDLE, metadata: { name: 'active', labels }, spec };
}

function deployment(observedGeneration: number, values: unknown): BundleDeployment {
  return {
    ...BUNDLE_DEPLOYMENT,
    metadata: { name: 'shop', generation: 2 },
    spec: { provisionerClassName: HELM_PROVISIONER, template, config: { values } },
    status: { activeBundle: 'active', observedGeneration },
  };
}

const today = bundle(templateHash(template), 'new');

test.each([
  { when: "today's Bundle is active", active: today, seen: 2, values: 'a: 1', pending: false },
  { when: 'its older namesake is', active: bundle('5bdf79', 'new'), seen: 2, values: 'a: 1', pending: false },
  { when: 'an earlier upload is', active: bundle('5bdf79', 'old'), seen: 2, values: 'a: 1', pending: true },
  { when: 'RukPak kept values that were removed', active: today, seen: 2, values: undefined, pending: false },
  { when: 'new values were not seen', active: today, seen: 1, values: 'a: 2', pending: true },
  { when: 'an edit left the values equal', active: today, seen: 1, values: '{a: 1}', pending: false },
  { when: 'the new values cannot be read', active: today, seen: 1, values: '[', pending: true },
])('a change is pending when $when: $pending', ({ active, seen, values, pending }) => {
  const subject = deployment(seen, values);
  expect(hasPendingChange(subject, traceLineage(subject, [active]), { a: 1 })).toBe(pending);
});
