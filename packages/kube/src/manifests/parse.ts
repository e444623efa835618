import { Worker } from 'node:worker_threads';

import { aliasBudget } from './limits.js';
import { ManifestError } from './manifest-error.js';
import { readManifests, type Manifest } from './manifest.js';
import { workerScript } from './worker-script.js';
import type { Answer, SourceFile } from './worker.js';

/** Up to here, parsing takes about as long as starting a thread. */
export const MAX_INLINE_BYTES = 128 * 1024;

/** The objects of a YAML or JSON stream, read as kubectl reads them. Throws `ManifestError`. */
export function parseManifests(file: string, content: Buffer | string, signal?: AbortSignal): Promise<Manifest[]> {
  return parseManifestFiles([[file, content]], signal);
}

/** The objects of several files, in order. Large input is parsed on one thread, which ends afterwards. */
export async function parseManifestFiles(files: readonly SourceFile[], signal?: AbortSignal): Promise<Manifest[]> {
  const size = files.reduce((sum, [, content]) => sum + content.length, 0);
  if (size > MAX_INLINE_BYTES) return parseOnThread(files, signal);
  const budget = aliasBudget();
  return files.flatMap(([file, content]) => readManifests(file, content, budget));
}

async function parseOnThread(files: readonly SourceFile[], signal?: AbortSignal): Promise<Manifest[]> {
  const script = await workerScript();
  signal?.throwIfAborted();
  const worker = new Worker(script, { eval: true, workerData: files, execArgv: [] });
  const stop = (): void => void worker.terminate();
  signal?.addEventListener('abort', stop);

  const answers: Answer[] = [];
  try {
    await new Promise((resolve, reject) => {
      worker.on('message', (answer: Answer) => answers.push(answer));
      worker.on('error', reject).on('exit', resolve);
    });
  } finally {
    signal?.removeEventListener('abort', stop);
  }
  signal?.throwIfAborted();
  return answers.flatMap((answer) => {
    if (Array.isArray(answer)) return answer;
    throw new ManifestError(answer.file, answer.line, answer.problem);
  });
}
