import { test } from 'vitest';

import { liveThrough } from '../histories/history.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: ['plain'] });
const SEEDS = Array.from({ length: 500 }, (_, index) => index + 1);

test.concurrent.for(SEEDS)('random history %i leaves what a fresh create would', (seed, { expect }) =>
  expect(liveThrough(env, seed)).resolves.toBeUndefined(),
);
