// Writes `released/` from a build of the release. It is run once for each release that makes a new promise.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { startEnvironment } from '../e2e/support/environment.js';
import { exportedNames } from './exported-names.js';
import { fillCluster } from './filled-cluster.js';
import { flagsOf } from './flags.js';
import { releasedCheckout } from './release.js';

const save = (name: string, text: string): Promise<void> =>
  writeFile(join(import.meta.dirname, 'released', name), `${text}\n`);

const checkout = await releasedCheckout();
await save('exports.json', JSON.stringify(exportedNames(checkout), null, 2));
await save('flags.json', JSON.stringify(await flagsOf(checkout), null, 2));

const env = await startEnvironment({ provisioners: [] });
try {
  const lines = Object.entries(await fillCluster(env, checkout)).map((pair) =>
    pair.map((part) => JSON.stringify(part)).join(': '),
  );
  await save('cluster.json', `{\n${lines.join(',\n')}\n}`);
} finally {
  await env.stop();
}
