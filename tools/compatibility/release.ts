import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { cacheDirectory, outputOf, shippedPath, type ProvisionerName } from '@rukpak/local-cluster';

/** The release whose programs and stored data must keep working. It wrote storage format 1. */
export const RELEASED_COMMIT = '69657ec05a59d11eb0093d753079512fe2f39b98';

/** The provisioners of that release, which are also those that RukPak had. */
export const RELEASED_PROVISIONERS: ProvisionerName[] = ['plain', 'registry', 'helm'];

/** A built checkout of that release, made once from this repository's history. */
export async function releasedCheckout(): Promise<string> {
  const cwd = join(cacheDirectory(process.env), `release-${RELEASED_COMMIT}`);
  const marker = join(cwd, '.built');
  if (existsSync(marker)) return cwd;

  await rm(cwd, { recursive: true, force: true });
  await mkdir(cwd, { recursive: true });
  await outputOf('git', ['archive', `--output=${join(cwd, 'source.tar')}`, RELEASED_COMMIT], { cwd: shippedPath() });
  await outputOf('tar', ['-xf', 'source.tar'], { cwd });
  await outputOf('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
  await outputOf('npm', ['run', 'build'], { cwd, env: { NX_DAEMON: 'false' } });
  await writeFile(marker, '');
  return cwd;
}

export function appIn(checkout: string, app: string): string {
  return join(checkout, 'apps', app, 'dist', 'main.js');
}
