// The entry point of the parsing thread. It answers once per file, so that no one answer is large, and then ends.
import { parentPort, workerData } from 'node:worker_threads';

import { aliasBudget } from './limits.js';
import { ManifestError } from './manifest-error.js';
import { readManifests, type Manifest } from './manifest.js';

export type SourceFile = readonly [file: string, content: Uint8Array | string];
export type Answer = Manifest[] | Pick<ManifestError, 'file' | 'line' | 'problem'>;

const answer = (message: Answer): void => parentPort?.postMessage(message);

try {
  const budget = aliasBudget();
  for (const [file, content] of workerData as SourceFile[]) answer(readManifests(file, content, budget));
} catch (error) {
  if (!(error instanceof ManifestError)) throw error;
  answer({ file: error.file, line: error.line, problem: error.problem });
}
