import { HELM_PROVISIONER, PLAIN_PROVISIONER, REGISTRY_PROVISIONER } from '@rukpak/api';
import { expect, test } from 'vitest';

import { detectProvisioner } from './detect-format.js';

test.each([
  [['manifests/a.yaml', 'README.md'], PLAIN_PROVISIONER],
  [['manifests/a.yaml', 'chart/Chart.yaml'], PLAIN_PROVISIONER],
  [['manifests/a.yaml', 'metadata/annotations.yaml'], REGISTRY_PROVISIONER],
  [['Chart.yaml', 'manifests/a.yaml'], HELM_PROVISIONER],
  [['web/Chart.yaml', 'web/values.yaml'], HELM_PROVISIONER],
  [['a.yaml', 'charts/web/Chart.yaml'], undefined],
  [[], undefined],
])('%j is for %s', (paths, provisioner) => {
  expect(detectProvisioner(new Map(paths.map((path) => [path, Buffer.alloc(0)])))).toBe(provisioner);
});
