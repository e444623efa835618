import { afterAll, beforeAll } from 'vitest';

import { startEnvironment, type Environment, type EnvironmentOptions } from './environment.js';

/** One cluster for the whole test file. The result is filled in before the first test runs. */
export function useCluster(options: EnvironmentOptions = {}): Environment {
  const environment: Partial<Environment> = {};
  beforeAll(async () => void Object.assign(environment, await startEnvironment(options)));
  afterAll(() => environment.stop?.());
  return environment as Environment;
}
