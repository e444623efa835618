import type { BundleDeployment } from '@rukpak/api';
import { expect, test } from 'vitest';

import { installProgress } from './deployment-state.js';

/** At generation 2. Each condition is `<type> <status> <reason> <observedGeneration>`. */
function deployment(conditions: string[], suspend = false) {
  const parsed = conditions.map((text) => {
    const [type, status, reason, generation] = text.split(' ');
    return { type, status, reason, message: '', observedGeneration: Number(generation) };
  });
  return {
    metadata: { name: 'shop', generation: 2 },
    spec: { provisionerClassName: 'p', suspend },
    status: { conditions: parsed },
  } as BundleDeployment;
}

test.each([
  [[], 'waiting', 'waiting for provisioner p'],
  [['Installed True InstallationSucceeded 2'], 'installed', 'InstallationSucceeded'],
  [['Installed True InstallationSucceeded 1', 'HasValidBundle True UnpackPending 2'], 'waiting', 'UnpackPending'],
  [['Installed False InstallFailed 1', 'HasValidBundle False UnpackFailed 1'], 'waiting', 'waiting for provisioner'],
  [['Installed True InstallationSucceeded 1', 'HasValidBundle False UnpackFailed 2'], 'failed', 'UnpackFailed'],
  [['Installed False UpgradeFailed 2', 'Progressing True RollingBack 2'], 'waiting', 'RollingBack'],
  [['Installed False UpgradeFailed 2'], 'failed', 'UpgradeFailed'],
])('%j is %s', (conditions, state, message) => {
  expect(installProgress(deployment(conditions))).toEqual({ state, message: expect.stringContaining(message) });
});

test('a suspended deployment is not waited for', () => {
  expect(installProgress(deployment(['Progressing True Suspended 2'], true)).state).toBe('failed');
});
