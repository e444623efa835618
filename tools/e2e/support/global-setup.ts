import { ensureClusterTools, ensureTestTools } from '@rukpak/local-cluster';

import { buildApps } from './build-apps.js';

/** Runs once, before all end-to-end test files. */
export default async function setup(): Promise<void> {
  await ensureClusterTools({ progress: console.log });
  await ensureTestTools({ progress: console.log });
  await buildApps();
}
