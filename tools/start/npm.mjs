// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Shows npm's output only if it fails, and then exits. */
export function npm(...args) {
  const { status, error, stdout, stderr } = spawnSync('npm', args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return;
  console.error(`${error?.message ?? stdout + stderr}\nerror: npm ${args.join(' ')} failed`);
  process.exit(1);
}

export function ensureDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`error: this is Node ${process.versions.node}: install 20.19 or later`);
    process.exit(1);
  }
  // npm writes this file last, so an interrupted installation is done again.
  if (existsSync(join(root, 'node_modules', '.package-lock.json'))) return;
  console.log('- installing the npm dependencies (once)');
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
