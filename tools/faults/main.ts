// npm run test:faults -- [--seeds 1-20,42] [--writes <count>] [--deployments-per-class <count>]
import { parseArgs } from 'node:util';

import { messageOf } from '@rukpak/kube';

import { buildApps } from '../e2e/support/build-apps.js';
import { startEnvironment } from '../e2e/support/environment.js';
import { runFaults, type RunOptions } from './fault-run.js';

function parseSeeds(text: string): number[] {
  return text.split(',').flatMap((range) => {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (!(length > 0 && length <= 100_000))
      throw new Error(`--seeds takes numbers and ranges like 1-20,42, not "${range}"`);
    return Array.from({ length }, (_, index) => Number(first) + index);
  });
}

function readArguments(): RunOptions[] {
  const { values } = parseArgs({
    options: {
      seeds: { type: 'string', default: '1-20' },
      writes: { type: 'string', default: '500' },
      'deployments-per-class': { type: 'string', default: '2' },
    },
  });
  const count = (flag: 'writes' | 'deployments-per-class'): number => {
    if (!/^[1-9]\d*$/.test(values[flag])) throw new Error(`--${flag} must be a whole number above 0`);
    return Number(values[flag]);
  };
  const size = { writes: count('writes'), deploymentsPerClass: count('deployments-per-class') };
  return parseSeeds(values.seeds).map((seed) => ({ seed, ...size }));
}

/** Each seed has a new cluster, whose directory stays if the seed fails. */
async function passes(options: RunOptions): Promise<boolean> {
  const env = await startEnvironment({ provisioners: [] });
  try {
    const { faults, settleMs } = await runFaults(env, options);
    const counts = Object.entries(faults).map(([fault, count]) => `${fault} ${count}`);
    console.log(`seed ${options.seed}: passed, settled in ${(settleMs / 1000).toFixed(1)} s; ${counts.join(', ')}`);
  } catch (error) {
    console.log(`seed ${options.seed}: FAILED, logs are in ${env.dir}\n${messageOf(error)}`);
    await env.cluster.stop();
    return false;
  }
  await env.stop();
  return true;
}

try {
  const runs = readArguments();
  await buildApps();
  const failed: number[] = [];
  for (const options of runs) if (!(await passes(options))) failed.push(options.seed);
  console.log(`${runs.length - failed.length} of ${runs.length} seeds passed`);
  if (failed.length > 0) throw new Error(`to run the others again: npm run test:faults -- --seeds ${failed.join()}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
