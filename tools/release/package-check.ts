// `npm run test:package`: installs the root package into empty folders, as a user would, and runs it there.
import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { messageOf } from '@rukpak/kube';
import { outputOf, PROVISIONER_NAMES, shippedPath } from '@rukpak/local-cluster';

import { snapshotRepository } from './snapshot.js';

async function checkInstalled(specifier: string, cwd: string): Promise<void> {
  console.log(`- installing ${specifier}`);
  await mkdir(cwd);
  await writeFile(join(cwd, 'package.json'), '{}');
  await outputOf('npm', ['install', '--no-audit', '--no-fund', specifier], { cwd });
  const run = (bin: string, ...args: string[]): Promise<string> =>
    outputOf(join(cwd, 'node_modules', '.bin', bin), args, { cwd });

  const output = await run('rukpakctl', 'dev', '--once');
  for (const name of PROVISIONER_NAMES) {
    assert.match(output, new RegExp(`^hello-${name} .*InstallationSucceeded`, 'm'));
    assert.match(await run(`rukpak-${name}-provisioner`, '--version'), /\d+\.\d+\.\d+/);
  }
  console.log('ok rukpakctl dev --once installed the four examples');
}

const scratch = await mkdtemp(join(tmpdir(), 'rukpak-package-'));
try {
  console.log('- packing');
  const packed = await outputOf('npm', ['pack', '--silent', `--pack-destination=${scratch}`], { cwd: shippedPath() });
  await checkInstalled(join(scratch, packed.trim().split('\n').at(-1) ?? ''), join(scratch, 'from-archive'));

  const repository = join(scratch, 'repository');
  await snapshotRepository(repository);
  await checkInstalled(`git+${pathToFileURL(repository)}`, join(scratch, 'from-git'));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  await rm(scratch, { recursive: true, force: true });
}
