import { afterAll, beforeAll, inject } from 'vitest';

import { startEnvironment, type Environment, type EnvironmentOptions } from './environment.js';

/**
 * An empty cluster for the whole test file. The result is filled in before the first test runs. The control plane is
 * that of the files before it, unless `bare` or `dedicated` asks for a new one.
 */
export function useCluster({ dedicated, ...options }: EnvironmentOptions & { dedicated?: boolean } = {}): Environment {
  const environment: Partial<Environment> = {};
  const sharedIn = dedicated || options.bare ? undefined : inject('sharedClusters');
  beforeAll(async () => void Object.assign(environment, await startEnvironment({ ...options, sharedIn })));
  afterAll(() => environment.stop?.());
  return environment as Environment;
}
