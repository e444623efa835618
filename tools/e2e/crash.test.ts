import { expect, test } from 'vitest';

import { crashAtEveryWrite, deleting, deploying } from './crash-points.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: [] });

// The registry format makes no write of its own. The chart adds hooks and Helm's release records.
test.each(['plain', 'helm'] as const)(
  '%s converges after a kill at each write of an install, an upgrade and an uninstall',
  async (format) => {
    const kills = await crashAtEveryWrite(env, format, format, (name) => ({
      install: deploying(env, { name, format, version: 1 }),
      upgrade: deploying(env, { name, format, version: 2 }),
      uninstall: deleting(env, name),
    }));

    for (const operation of ['install', 'upgrade', 'uninstall']) expect(kills[operation]).toBeGreaterThanOrEqual(10);
  },
  900_000,
);
