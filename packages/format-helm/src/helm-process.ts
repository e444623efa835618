import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';

import { InvalidInput, describeLimit, limitMessage, type FormatContext } from '@rukpak/core';
import pLimit from 'p-limit';
import which from 'which';

import { helmSettings } from './flags.js';

const MAX_STDERR_BYTES = 1024 * 1024;
const MEMORY_CHECK_MS = 100;

const pool = pLimit(1);

export interface HelmCommand {
  args: string[];
  /** Private to this run. It is helm's working and home directory. */
  directory: string;
  /** All that helm gets: it inherits nothing. */
  env: Record<string, string>;
}

export interface HelmResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs helm within the pool, and within the limits on time, memory and output. */
export async function runHelm(command: HelmCommand, context: FormatContext): Promise<HelmResult> {
  const { limits, signal } = context;
  const { binary, concurrency } = helmSettings(context.flags);
  const program = await findProgram(binary);
  const queuedAt = Date.now();
  let waitedMs = Infinity;
  pool.concurrency = concurrency;
  try {
    return await new Promise<HelmResult>((resolveResult, reject) => {
      signal.throwIfAborted();
      const giveUpWaiting = (): void => reject(signal.reason);
      signal.addEventListener('abort', giveUpWaiting);
      pool(() => {
        signal.removeEventListener('abort', giveUpWaiting);
        signal.throwIfAborted();
        waitedMs = Date.now() - queuedAt;
        return supervise(program, command, context);
      }).then(resolveResult, reject);
    });
  } catch (cause) {
    if (cause !== signal.reason || !(cause instanceof Error) || cause.name !== 'TimeoutError') throw cause;
    // A chart is not to blame for the time that others took from it.
    if (waitedMs > limits.timeoutMs / 2) {
      const limit = describeLimit(limits, 'timeoutMs');
      throw new Error(`other charts kept helm too busy to render this one in ${limit}: see --helm-concurrency`, {
        cause,
      });
    }
    throw new InvalidInput(`the chart did not finish rendering: ${limitMessage(limits, 'timeoutMs')}`, { cause });
  }
}

async function supervise(
  program: string,
  { args, directory, env }: HelmCommand,
  context: FormatContext,
): Promise<HelmResult> {
  const { limits, signal } = context;
  const { memoryMib } = helmSettings(context.flags);
  // Loaded on first use, because an idle provisioner would pay for it in memory.
  const { execa } = await import('execa');
  // Helm is short-lived, and a third of its time goes to collecting garbage unless that is put off.
  const runtime = { GOGC: '800', GOMEMLIMIT: `${Math.ceil(memoryMib / 3)}MiB` };
  const tooMuchMemory = new AbortController();
  const stopped = AbortSignal.any([signal, tooMuchMemory.signal]);
  const child = execa(program, args, {
    cwd: directory,
    env: { ...runtime, HOME: directory, TMPDIR: directory, ...env },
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

  // Unchecked, one runaway template would get the whole container killed, again at every restart.
  const memoryCheck = setInterval(() => {
    void residentMib(child.pid).then((used) => {
      if (used <= memoryMib) return;
      const remedy = "raise the provisioner's --helm-max-memory-mib to allow more";
      tooMuchMemory.abort(
        new InvalidInput(`rendering the chart takes more than ${memoryMib} MiB of memory: ${remedy}`),
      );
    });
  }, MEMORY_CHECK_MS);
  const result = await child.finally(() => clearInterval(memoryCheck));

  stopped.throwIfAborted();
  if (result.isMaxBuffer) {
    throw new InvalidInput(`the rendered chart is too large: ${limitMessage(limits, 'contentBytes')}`);
  }
  if (result.signal) throw new Error(`helm was stopped by ${result.signal}`);
  if (result.exitCode === undefined) throw new Error(`cannot run ${program}: ${result.code}`);
  const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  return {
    code: result.exitCode,
    stdout: text(result.stdout),
    stderr: text(result.stderr.subarray(0, MAX_STDERR_BYTES)),
  };
}

/** Zero where there is no /proc, and once the process has gone. */
async function residentMib(pid: number | undefined): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/^VmRSS:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) / 1024;
}

/** Node would search the child's PATH, and helm is given none. */
async function findProgram(binary: string): Promise<string> {
  const found = await which(binary, { nothrow: true });
  if (found) return resolve(found);
  throw new Error(`cannot find the program "${binary}": put Helm 4 on PATH, or give its path with --helm-binary`);
}
