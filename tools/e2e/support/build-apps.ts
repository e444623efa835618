import { existsSync, readFileSync } from 'node:fs';
import { readdir, rm, writeFile, mkdir } from 'node:fs/promises';

import { runCommand, shippedPath, type CommandResult } from '@rukpak/local-cluster';

const failureFile = (app: string): string => shippedPath('apps', app, 'dist', 'build-failure.txt');

/** Bundles the project in `cwd` into its `dist/main.js`. */
export function bundleApp(cwd: string): Promise<CommandResult> {
  return runCommand(process.execPath, [shippedPath('tools/build/bundle-app.mjs')], { cwd });
}

/** Builds every app. One that does not build fails the tests that run it, and no others. */
export async function buildApps(): Promise<void> {
  const build = async (app: string): Promise<void> => {
    const { code, stderr } = await bundleApp(shippedPath('apps', app));
    if (code === 0) return rm(failureFile(app), { force: true });
    console.error(`apps/${app} does not build, so the tests that run it will fail`);
    await mkdir(shippedPath('apps', app, 'dist'), { recursive: true });
    await writeFile(failureFile(app), stderr);
  };
  await Promise.all((await readdir(shippedPath('apps'))).map(build));
}

/** The path of the built app. Throws if the last build failed, so that no test passes on an older one. */
export function builtApp(app: string): string {
  if (existsSync(failureFile(app))) throw new Error(`apps/${app} does not build:\n${readFileSync(failureFile(app))}`);
  return shippedPath('apps', app, 'dist', 'main.js');
}
