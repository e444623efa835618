import { expect, test } from 'vitest';

import { crashAtEveryWrite, deleting, deploying } from './crash-points.js';
import { useCluster } from '../support/index.js';

const env = useCluster({ provisioners: [] });

test('an install that is killed at any write and then deleted leaves nothing, not even part of a chunked blob', async () => {
  const kills = await crashAtEveryWrite(env, 'plain', 'deleted', (name) => ({
    install: {
      ...deploying(env, { name, format: 'plain', version: 1, large: true }),
      overtakenBy: deleting(env, name),
    },
  }));

  expect(kills.install).toBeGreaterThanOrEqual(10);
}, 900_000);

test('an install that is killed at any write and then upgraded leaves nothing of its first version', async () => {
  const format = 'registry';
  const kills = await crashAtEveryWrite(env, format, 'upgraded', (name) => ({
    install: {
      ...deploying(env, { name, format, version: 1 }),
      overtakenBy: deploying(env, { name, format, version: 2, withoutCrd: true }),
    },
  }));

  expect(kills.install).toBeGreaterThanOrEqual(10);
}, 900_000);
