import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';

import { waitFor } from './wait.js';

// No exit handler runs after SIGKILL, but the kernel still closes our end of the watchdog's standard input.
const WATCHDOG = 'read -r released; kill -s KILL -- "-$1" 2>/dev/null';

export interface DaemonOptions {
  name: string;
  command: string;
  args: string[];
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  /** Receives both output streams, after what it already holds. */
  logFile: string;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A background process that cannot outlive this one, and whose own children cannot outlive it. */
export interface Daemon {
  pid: number;
  exited: Promise<Exit>;
  /** What this run has logged. */
  logs(): string;
  kill(signal?: NodeJS.Signals): void;
  /** SIGTERM, then SIGKILL once the grace period is over. */
  stop(graceMs?: number): Promise<Exit>;
  /** Waits for `check`. If the process exits first or the wait fails, stops it and throws with the end of its log. */
  ready<T>(check: () => Promise<T | undefined | false> | T | undefined | false, signal?: AbortSignal): Promise<T>;
}

export async function startDaemon({ name, command, args, env, logFile }: DaemonOptions): Promise<Daemon> {
  const log = openSync(logFile, 'a');
  const logStart = fstatSync(log).size;
  // In a process group of its own, Ctrl-C reaches only us, and we choose the order in which things stop.
  const child = spawn(command, args, { env, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  const { pid } = child;
  if (pid === undefined) {
    const [cause] = (await once(child, 'error')) as [Error];
    throw new Error(`cannot start ${name}: ${cause.message}`, { cause });
  }

  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const watchdogExited = once(watchdog, 'exit');
  let running = true;
  const exited = once(child, 'exit').then(async ([code, signal]): Promise<Exit> => {
    running = false;
    watchdog.stdin.destroy();
    await watchdogExited;
    return { code, signal };
  });

  const logs = (): string => readFileSync(logFile).subarray(logStart).toString();
  const logTail = (): string => `the end of ${logFile}:\n${logs().trim().split('\n').slice(-10).join('\n')}`;
  const stop = async (graceMs = 15_000): Promise<Exit> => {
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), graceMs);
    return exited.finally(() => clearTimeout(timer));
  };
  return {
    pid,
    exited,
    logs,
    stop,
    kill: (signal = 'SIGKILL') => void child.kill(signal),
    async ready(check, signal) {
      const whileRunning: typeof check = () => {
        if (!running) throw new Error(`${name} exited before it was ready; ${logTail()}`);
        return check();
      };
      try {
        return await waitFor(`${name} to be ready`, whileRunning, { timeoutMs: 150_000, signal, explain: logTail });
      } catch (error) {
        await stop(0);
        throw error;
      }
    },
  };
}
