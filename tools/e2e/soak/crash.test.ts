import { expect, test } from 'vitest';

import { crashAtEveryWrite, wholeLife } from './crash-points.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: [] });

test('a provisioner converges after a kill at each write of an install, an upgrade and an uninstall', async () => {
  const kills = await crashAtEveryWrite(env, 'plain', 'plain', wholeLife(env, 'plain'));

  for (const operation of ['install', 'upgrade', 'uninstall']) expect(kills[operation]).toBeGreaterThanOrEqual(10);
}, 900_000);
