import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';

import pLimit from 'p-limit';
import which from 'which';

import type { FormatContext } from './format.js';

const MAX_STDERR_BYTES = 1024 * 1024;
const MEMORY_CHECK_MS = 50;

export interface ProgramRun {
  /** A path, or a name to find on this process's PATH. */
  program: string;
  args: string[];
  cwd: string;
  /** All that the program gets: it inherits nothing. */
  env: Record<string, string>;
  /** How many programs of the pool may run at once. */
  concurrency: number;
  /** The resident memory at which it is stopped, where there is a /proc to tell. */
  memoryMib: number;
}

export type ProgramOutcome =
  | { state: 'exited'; code: number; stdout: Buffer; stderr: string }
  /** `crowdedOut`: the time ran out, but most of it went to waiting for other runs. */
  | { state: 'notFound' | 'outOfTime' | 'crowdedOut' | 'outOfMemory' | 'tooMuchOutput' };

/** Runs a format's program on users' files: a few at a time, and each within limits on time, memory and output. */
export class ProgramPool {
  readonly #limit = pLimit(1);

  async run(run: ProgramRun, context: FormatContext): Promise<ProgramOutcome> {
    const { limits, signal } = context;
    // Node would search the child's PATH, which need not have one.
    const found = await which(run.program, { nothrow: true });
    if (!found) return { state: 'notFound' };

    const queuedAt = performance.now();
    let waitedMs = Infinity;
    this.#limit.concurrency = run.concurrency;
    try {
      return await this.#inTurn(signal, () => {
        waitedMs = performance.now() - queuedAt;
        return supervise({ ...run, program: resolve(found) }, context);
      });
    } catch (error) {
      if (error !== signal.reason || !(error instanceof Error) || error.name !== 'TimeoutError') throw error;
      return { state: waitedMs > limits.timeoutMs / 2 ? 'crowdedOut' : 'outOfTime' };
    }
  }

  /** Leaves the queue as soon as the signal fires. Once the work has begun, it is awaited. */
  #inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return new Promise((settle, reject) => {
      signal.throwIfAborted();
      const leave = (): void => reject(signal.reason);
      signal.addEventListener('abort', leave);
      this.#limit(() => {
        signal.removeEventListener('abort', leave);
        signal.throwIfAborted();
        return work();
      }).then(settle, reject);
    });
  }
}

async function supervise(run: ProgramRun, { limits, signal }: FormatContext): Promise<ProgramOutcome> {
  const { program, args, cwd, env, memoryMib } = run;
  // Loaded on first use, because an idle provisioner would pay for it in memory.
  const { execa } = await import('execa');
  const outOfMemory = new AbortController();
  const stopped = AbortSignal.any([signal, outOfMemory.signal]);
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: limits.contentBytes,
    cancelSignal: stopped,
    killSignal: 'SIGKILL',
    cleanup: false,
    reject: false,
  });
  // If the program is a wrapper script, its children may outlive it and hold these open.
  stopped.addEventListener('abort', () => [child.stdout, child.stderr].forEach((stream) => stream.destroy()));

  // Unchecked, one runaway would get the whole container killed, again at every restart.
  const memoryCheck = setInterval(() => {
    void residentMib(child.pid).then((used) => used > memoryMib && outOfMemory.abort());
  }, MEMORY_CHECK_MS);
  const result = await child.finally(() => clearInterval(memoryCheck));

  if (outOfMemory.signal.aborted) return { state: 'outOfMemory' };
  signal.throwIfAborted();
  if (result.isMaxBuffer) return { state: 'tooMuchOutput' };
  if (result.signal) throw new Error(`${program} was stopped by ${result.signal}`);
  if (result.exitCode === undefined) throw new Error(`cannot run ${program}: ${result.code}`);
  const { exitCode, stdout, stderr } = result;
  return {
    state: 'exited',
    code: exitCode,
    stdout: Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length),
    stderr: new TextDecoder().decode(stderr.subarray(0, MAX_STDERR_BYTES)),
  };
}

/** Zero where there is no /proc, and once the process has gone. */
async function residentMib(pid: number | undefined): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/^VmRSS:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) / 1024;
}
