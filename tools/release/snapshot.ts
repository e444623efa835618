import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';

import { outputOf, shippedPath } from '@rukpak/local-cluster';

const ISOLATED = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export type Git = (...args: string[]) => Promise<string>;

/** Makes `directory` a new repository whose one commit is the working tree, uncommitted changes included. */
export async function snapshotRepository(directory: string): Promise<Git> {
  const listing = await outputOf('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: shippedPath(),
  });
  const files = listing.split('\0').filter((file) => file && existsSync(shippedPath(file)));
  for (const file of files) await cp(shippedPath(file), join(directory, file));

  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const git: Git = (...args) => outputOf('git', [...identity, ...args], { cwd: directory, env: ISOLATED });
  await git('init', '--initial-branch=main');
  await git('add', '--all');
  await git('commit', '--message=Snapshot');
  return git;
}
