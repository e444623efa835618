// npm run test:corpus -- <directory> [name filters]
import { resolve } from 'node:path';

import { messageOf } from '@rukpak/kube';

import { buildApps } from '../e2e/support/build-apps.js';
import { startEnvironment, type Environment } from '../e2e/support/environment.js';
import { atRestChecks } from './at-rest.js';
import { readCorpus, type Check, type Corpus } from './corpus.js';
import { goldenChecks } from './golden.js';
import { helmInstallChecks } from './helm-install.js';
import { helmScenarioChecks } from './helm-scenarios.js';
import { installChecks } from './install.js';
import { testdataChecks } from './rukpak-testdata.js';
import { upgradeChecks } from './upgrade.js';

const SOURCES_OF_CHECKS: ((corpus: Corpus) => Check[] | Promise<Check[]>)[] = [
  goldenChecks,
  installChecks,
  upgradeChecks,
  testdataChecks,
  helmInstallChecks,
  helmScenarioChecks,
  atRestChecks,
];

async function selectChecks(directory: string, filters: string[]): Promise<Check[]> {
  // npm runs a script in the package's root, and says here where it was called from.
  const corpus = await readCorpus(resolve(process.env.INIT_CWD ?? '.', directory));
  const all = (await Promise.all(SOURCES_OF_CHECKS.map(async (checksOf) => checksOf(corpus)))).flat();
  const matches = ({ subject, action }: Check, filter: string): boolean => `${subject} ${action}`.includes(filter);
  const idle = filters.find((filter) => !all.some((check) => matches(check, filter)));
  if (idle !== undefined) throw new Error(`nothing in the corpus matches "${idle}"`);
  return all.filter((check) => filters.length === 0 || filters.some((filter) => matches(check, filter)));
}

/** Prints a row per check as it ends, and returns the number of failures. */
async function runChecks(checks: Check[]): Promise<number> {
  const subjectWidth = Math.max(...checks.map(({ subject }) => subject.length));
  const actionWidth = Math.max(...checks.map(({ action }) => action.length));
  const print = (subject: string, action: string, result: string, time: string, detail: string): void =>
    console.log(
      [subject.padEnd(subjectWidth), action.padEnd(actionWidth), result.padEnd(6), time.padStart(6), detail].join('  '),
    );

  print('ENTRY', 'CHECK', 'RESULT', 'TIME', 'DETAIL');
  let failures = 0;
  let env: Environment | undefined;
  try {
    for (const check of checks) {
      env ??= await startEnvironment();
      const started = performance.now();
      const { passed, detail } = await check.run(env).then(
        (seen) => ({ passed: true, detail: seen }),
        (error: unknown) => ({ passed: false, detail: messageOf(error).replaceAll('\n', '\n    ') }),
      );
      const seconds = `${((performance.now() - started) / 1000).toFixed(1)}s`;
      print(check.subject, check.action, passed ? 'ok' : 'FAILED', seconds, detail);
      if (passed) continue;
      // What a failure leaves behind must not fail the next check.
      failures += 1;
      await env.stop();
      env = undefined;
    }
  } finally {
    await env?.stop();
  }
  return failures;
}

try {
  const [directory, ...filters] = process.argv.slice(2);
  if (!directory) throw new Error('usage: npm run test:corpus -- <directory with index.json> [name filters]');
  const checks = await selectChecks(directory, filters);
  await buildApps();
  const failures = await runChecks(checks);
  console.log(`\n${checks.length - failures} of ${checks.length} checks passed`);
  process.exitCode = failures === 0 ? 0 : 1;
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
