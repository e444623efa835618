import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

import type { CommandOptions } from '@rukpak/local-cluster';
import { expect } from 'vitest';

import { writeFiles } from '../sources/files.js';
import type { Environment, FileContents } from './support/index.js';

/** Makes the program take its three streams for a terminal. */
export const AS_TERMINAL: NodeJS.ProcessEnv = {
  TERM: 'xterm',
  NO_COLOR: '',
  NODE_OPTIONS: '--import=data:text/javascript,process.stdin.isTTY=process.stdout.isTTY=process.stderr.isTTY=true',
};

export interface Cli {
  /** The standard output of a command that must succeed. */
  ok(args: string[], options?: CommandOptions): Promise<string>;
  /** The standard error of a command that must fail, and without a stack trace. */
  refused(args: string[], code?: number, options?: CommandOptions): Promise<string>;
  json<T = unknown>(...args: string[]): Promise<T>;
  /** A new directory with these files. */
  directory(files: FileContents): Promise<string>;
}

export function cliOf(env: Pick<Environment, 'rukpakctl' | 'dir'>): Cli {
  const ok: Cli['ok'] = async (args, options) => {
    const { code, stdout, stderr } = await env.rukpakctl(args, options);
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  };
  return {
    ok,
    async refused(args, code = 1, options) {
      const result = await env.rukpakctl(args, options);
      expect(result.code, result.stderr + result.stdout).toBe(code);
      expect(result.stderr).not.toMatch(/^\s+at .*:\d+/m);
      return result.stderr;
    },
    json: async <T>(...args: string[]) => JSON.parse(await ok([...args, '-o', 'json'])) as T,
    directory: async (files) => writeFiles(await mkdtemp(join(env.dir, 'bundle-')), files),
  };
}
