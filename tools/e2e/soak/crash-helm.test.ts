import { expect, test } from 'vitest';

import { crashAtEveryWrite, wholeLife } from './crash-points.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: [] });

test('a chart with hooks converges, its release records included, after a kill at each write of an install, an upgrade and an uninstall', async () => {
  const kills = await crashAtEveryWrite(env, 'helm', 'helm', wholeLife(env, 'helm'));

  for (const operation of ['install', 'upgrade', 'uninstall']) expect(kills[operation]).toBeGreaterThanOrEqual(10);
}, 900_000);
