import { expect, test } from 'vitest';

import { useCluster } from '../support/index.js';
import { crashAtEveryWrite, wholeLife } from './crash-points.js';

const env = useCluster({ provisioners: [] });

test('an operator converges after a kill at each write of its install, its upgrade and its uninstall', async () => {
  const kills = await crashAtEveryWrite(env, 'registry', 'operator', wholeLife(env, 'registry'));

  for (const operation of ['install', 'upgrade', 'uninstall']) expect(kills[operation]).toBeGreaterThanOrEqual(10);
}, 900_000);
