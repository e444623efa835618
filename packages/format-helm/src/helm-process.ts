import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { access, readFile } from 'node:fs/promises';
import { delimiter, resolve, sep } from 'node:path';

import { InvalidInput, describeLimit, limitMessage, type FormatContext } from '@rukpak/core';
import pLimit from 'p-limit';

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

function supervise(
  program: string,
  { args, directory, env }: HelmCommand,
  context: FormatContext,
): Promise<HelmResult> {
  const { limits, signal } = context;
  const { memoryMib } = helmSettings(context.flags);
  // Helm is short-lived, and a third of its time goes to collecting garbage unless that is put off.
  const runtime = { GOGC: '800', GOMEMLIMIT: `${Math.ceil(memoryMib / 3)}MiB` };
  const child = spawn(program, args, {
    cwd: directory,
    env: { ...runtime, HOME: directory, TMPDIR: directory, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let stoppedFor: unknown;
  const stop = (reason: unknown): void => {
    stoppedFor ??= reason;
    child.kill('SIGKILL');
    // If the program is a wrapper script, its children may outlive it and hold these open.
    child.stdout.destroy();
    child.stderr.destroy();
  };

  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let stdoutBytes = 0;
  let stderrBytes = 0;
  child.stdout.on('data', (chunk: Buffer) => {
    if ((stdoutBytes += chunk.length) <= limits.contentBytes) stdout.push(chunk);
    else stop(new InvalidInput(`the rendered chart is too large: ${limitMessage(limits, 'contentBytes')}`));
  });
  child.stderr.on('data', (chunk: Buffer) => {
    if ((stderrBytes += chunk.length) <= MAX_STDERR_BYTES) stderr.push(chunk);
  });

  const onAbort = (): void => stop(signal.reason);
  signal.addEventListener('abort', onAbort);
  // Unchecked, one runaway template would get the whole container killed, again at every restart.
  const memoryCheck = setInterval(() => {
    void residentMib(child.pid).then((used) => {
      if (used <= memoryMib) return;
      const remedy = "raise the provisioner's --helm-max-memory-mib to allow more";
      stop(new InvalidInput(`rendering the chart takes more than ${memoryMib} MiB of memory: ${remedy}`));
    });
  }, MEMORY_CHECK_MS);

  return new Promise<HelmResult>((resolveResult, reject) => {
    child.once('error', (cause) => reject(new Error(`cannot run ${program}: ${cause.message}`, { cause })));
    child.once('close', (code, killedBy) => {
      if (stoppedFor !== undefined) reject(stoppedFor);
      else if (code === null) reject(new Error(`helm was stopped by ${killedBy}`));
      else resolveResult({ code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() });
    });
  }).finally(() => {
    clearInterval(memoryCheck);
    signal.removeEventListener('abort', onAbort);
  });
}

/** Zero where there is no /proc, and once the process has gone. */
async function residentMib(pid: number | undefined): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/^VmRSS:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) / 1024;
}

/** Node would search the child's PATH, and helm is given none. */
async function findProgram(binary: string): Promise<string> {
  const directories = binary.includes(sep) ? ['.'] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  for (const candidate of directories.map((directory) => resolve(directory, binary))) {
    const runnable = await access(candidate, constants.X_OK).then(
      () => true,
      () => false,
    );
    if (runnable) return candidate;
  }
  throw new Error(`cannot find the program "${binary}": put Helm 4 on PATH, or give its path with --helm-binary`);
}
