import { expect, test } from 'vitest';

import { runFaults } from '../../faults/fault-run.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: [] });

test('after a run of random changes and faults, the cluster holds exactly what the specs ask for', async () => {
  const { faults } = await runFaults(env, { seed: 1, writes: 500, deploymentsPerClass: 1 });

  expect(Object.entries(faults).filter(([, count]) => count === 0)).toEqual([]);
}, 420_000);
