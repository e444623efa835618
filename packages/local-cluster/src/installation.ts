import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the checkout, or in the installed package, which has the same layout. */
export function shippedPath(...segments: string[]): string {
  const here = dirname(fileURLToPath(import.meta.url));
  for (let root = here; root !== dirname(root); root = dirname(root)) {
    if (existsSync(join(root, 'deploy', 'base', 'kustomization.yaml'))) return join(root, ...segments);
  }
  throw new Error(`cannot find deploy/ above ${here}: run this from a checkout or from the installed package`);
}
