import { basename } from 'node:path';

import { execa } from 'execa';

export interface CommandOptions {
  input?: string | Buffer;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** -1 when a signal ended the command. */
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a command to its end, whatever its exit code. */
export async function runCommand(
  command: string,
  args: string[],
  options: CommandOptions = {},
): Promise<CommandResult> {
  const { input = '', env, cwd, signal } = options;
  const result = await execa(command, args, {
    input,
    env,
    cwd,
    cancelSignal: signal,
    stripFinalNewline: false,
    reject: false,
  });
  signal?.throwIfAborted();
  // It neither exited nor was killed, so it never started.
  if (result.exitCode === undefined && !result.isTerminated) throw result.cause;
  return { code: result.exitCode ?? -1, stdout: result.stdout, stderr: result.stderr };
}

/** The standard output of a command that must succeed. */
export async function outputOf(command: string, args: string[], options?: CommandOptions): Promise<string> {
  const { code, stdout, stderr } = await runCommand(command, args, options);
  if (code !== 0) throw new Error(`${basename(command)} exited with code ${code}: ${(stderr || stdout).trim()}`);
  return stdout;
}
