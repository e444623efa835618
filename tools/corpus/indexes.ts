// npm run test:indexes -- <directory with *-index.yaml.gz>
// Only the indexes are served, on loopback. No chart is fetched.
import { mkdtemp, readFile, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { lookUp } from '@rukpak/core/internal';
import { fieldAt, parseYaml } from '@rukpak/kube';
import { ensureHelm, outputOf } from '@rukpak/local-cluster';

import { clientVariables } from '../e2e/support/environment.js';
import { contextFor } from '../sources/fetch.js';
import { Servers } from '../sources/loopback-server.js';

const RANGES = [
  '',
  '*',
  '>=0.0.0-0',
  '0.x',
  '1.x',
  '^2.0.0',
  '~4.9',
  '<1.0.0',
  '<5 || >6.5 <6.9',
  '>=3.0.0-0 <4.5.0',
  '!=2.x',
  '6.0.0',
];

const directory = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
const home = await mkdtemp(join(tmpdir(), 'rukpak-indexes-'));
const binary = await ensureHelm();
const helm = (...args: string[]): Promise<string> =>
  outputOf(binary, args, { env: clientVariables(home, join(home, 'none')) });
const servers = new Servers();

async function ourChoice(url: string, chart: string, version: string): Promise<string | undefined> {
  const source = { type: 'helmRepository', helmRepository: { url, chart, version } };
  try {
    return (await lookUp(source, contextFor(source))).version;
  } catch (error) {
    if (String(error).includes('matches none')) return undefined;
    throw error;
  }
}

/** The number of choices compared, and a line for each that differs. */
async function compare(file: string): Promise<{ count: number; differences: string[] }> {
  const index = gunzipSync(await readFile(join(directory, file)));
  const { origin } = await servers.listen((_, response) => response.end(index));
  await helm('repo', 'add', '--force-update', 'real', origin);
  const charts = Object.keys(fieldAt(parseYaml(file, index), 0, 'entries') ?? {});
  const differences: string[] = [];
  for (const range of RANGES) {
    const found = JSON.parse(await helm('search', 'repo', `--version=${range}`, '--output=json')) as Record<
      string,
      string
    >[];
    for (const chart of charts) {
      const [ours, theirs] = [
        await ourChoice(origin, chart, range),
        found.find(({ name }) => name === `real/${chart}`)?.version,
      ];
      if (ours !== theirs) differences.push(`${chart} "${range}": ${ours}, where Helm chooses ${theirs}`);
    }
  }
  return { count: charts.length * RANGES.length, differences };
}

try {
  const files = (await readdir(directory)).filter((name) => name.endsWith('index.yaml.gz'));
  if (files.length === 0) throw new Error(`${directory} holds no *-index.yaml.gz`);
  for (const file of files) {
    const { count, differences } = await compare(file);
    console.log([`${file}: ${count - differences.length} of ${count} choices are Helm's`, ...differences].join('\n  '));
    if (differences.length > 0) process.exitCode = 1;
  }
} finally {
  await servers.stop();
  await rm(home, { recursive: true, force: true });
}
