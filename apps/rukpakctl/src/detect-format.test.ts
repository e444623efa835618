import { HELM_PROVISIONER, KUSTOMIZE_PROVISIONER, PLAIN_PROVISIONER, REGISTRY_PROVISIONER } from '@rukpak/api';
import { expect, test } from 'vitest';

import { detectProvisioner } from './detect-format.js';

test.each([
  [['manifests/a.yaml', 'README.md'], PLAIN_PROVISIONER],
  [['manifests/a.yaml', 'chart/Chart.yaml'], PLAIN_PROVISIONER],
  [['manifests/a.yaml', 'metadata/annotations.yaml'], REGISTRY_PROVISIONER],
  [['Chart.yaml', 'manifests/a.yaml'], HELM_PROVISIONER],
  [['web/Chart.yaml', 'web/values.yaml'], HELM_PROVISIONER],
  [['a.yaml', 'charts/web/Chart.yaml'], undefined],
  [['kustomization.yaml', 'a.yaml'], KUSTOMIZE_PROVISIONER],
  [['base/kustomization.yml', 'production/Kustomization'], KUSTOMIZE_PROVISIONER],
  [['kustomization.yaml', 'manifests/web/a.yaml'], KUSTOMIZE_PROVISIONER],
  [['manifests/kustomization.yaml', 'manifests/a.yaml'], KUSTOMIZE_PROVISIONER],
  [['kustomization.yaml', 'manifests/a.yaml'], PLAIN_PROVISIONER],
  [['shop/kustomization.yaml', 'web/Chart.yaml'], KUSTOMIZE_PROVISIONER],
  [['web/kustomization.yaml', 'web/Chart.yaml'], HELM_PROVISIONER],
  [['manifests/web/a.yaml'], PLAIN_PROVISIONER],
  [['web/object.yaml', 'README.md'], KUSTOMIZE_PROVISIONER],
  [['shop/manifests/object.yaml'], undefined],
  [[], undefined],
])('%j is for %s', (paths, provisioner) => {
  const contentOf = (path: string) => Buffer.from(path.endsWith('object.yaml') ? 'apiVersion: v1\nkind: Pod' : '');
  expect(detectProvisioner(new Map(paths.map((path) => [path, contentOf(path)])))).toBe(provisioner);
});
