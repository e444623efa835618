import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { ensureClusterTools, ensureTestTools } from '@rukpak/local-cluster';
import type { TestProject } from 'vitest/node';

import { buildApps } from './build-apps.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** The directory for the control planes that test files share. */
    sharedClusters: string;
  }
}

/** Runs once, before all end-to-end test files, and gives what runs after them. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  await ensureClusterTools({ progress: console.log });
  await ensureTestTools({ progress: console.log });
  await buildApps();
  const directory = await mkdtemp(join(tmpdir(), 'rukpak-shared-'));
  project.provide('sharedClusters', directory);
  return async () => {
    if (!process.env.RUKPAK_KEEP_TEST_DIRS) await rm(directory, { recursive: true, force: true, maxRetries: 5 });
  };
}
