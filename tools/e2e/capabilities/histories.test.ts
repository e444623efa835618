import { test } from 'vitest';

import { liveThrough } from '../histories/history.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: ['plain'] });

// One seed for each kind of object.
test.concurrent.for([1, 2, 3, 4, 5, 6, 7])('random history %i leaves what a fresh create would', (seed, { expect }) =>
  expect(liveThrough(env, seed)).resolves.toBeUndefined(),
);
