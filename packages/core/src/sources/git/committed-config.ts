import { enforceLimit, type Limits } from '../../limits.js';
import { GitFailure, type Git } from './git-process.js';

const MAX_BYTES = 1024 * 1024;

/** The settings in a file such as `.gitmodules`, as git reads them. Empty if the commit has none that git can read. */
export async function committedConfig(
  git: Git,
  commit: string,
  file: string,
  limits: Limits,
): Promise<Map<string, string>> {
  let bytes = 0;
  const inspect = (chunk: Buffer): void =>
    enforceLimit({ ...limits, contentBytes: MAX_BYTES }, 'contentBytes', (bytes += chunk.length));
  const args = ['config', '--no-includes', '--null', '--list', '--blob', `${commit}:${file}`];
  const output = await git(args, { inspect }).catch((error: unknown) => {
    if (error instanceof GitFailure) return '';
    throw error;
  });
  const settings = output.toString().matchAll(/([^\0\n]+)\n([^\0]*)\0/g);
  return new Map(Array.from(settings, ([, key = '', value = '']) => [key, value]));
}
