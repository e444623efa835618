import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

import { withChildSignal } from '../../child-signal.js';
import { enforceLimit } from '../../limits.js';
import type { FetchContext } from '../source.js';
import { GitFailure, repositoryIn, type Repository } from './git-process.js';
import { searchHistoryOnce } from './history-search.js';
import { notFound } from './refs.js';
import { parseRef, type GitSource, type Ref } from './remote.js';

const SIZE_CHECK_MS = 200;
const SERVER_CANNOT = /shallow|not our ref|unadvertised object|couldn't find remote ref/;
const EVERYTHING = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];

/**
 * Downloads a commit, with as little history as the server allows, and returns its id.
 * `inSpec` is the ref that led to it.
 */
export function fetchCommit(
  repository: Repository,
  commit: Ref,
  context: FetchContext,
  inSpec: GitSource['ref'] | undefined,
): Promise<string> {
  // Some servers cannot cut history, and some hand out only what a branch or tag points at.
  const named = inSpec && !inSpec.commit && !inSpec.semver ? [[`+${parseRef(inSpec).refspecSource}:refs/fetched`]] : [];
  const shallow = [[`+${commit.refspecSource}:refs/fetched`], ...named];
  return withinDownloadLimit(repositoryIn(repository.home), context, async (signal) => {
    const found =
      (await fetchUntilFound(repository, commit, { options: ['--depth=1'], attempts: shallow }, signal)) ??
      (await searchHistoryOnce(repository, commit, context, () =>
        fetchUntilFound(repository, commit, { options: [], attempts: [...named, EVERYTHING] }, signal),
      ));
    if (found) return found;
    throw notFound(repository, commit);
  });
}

/** Each attempt is a list of refspecs. Undefined if none of them brings the commit. */
async function fetchUntilFound(
  { git, home, address }: Repository,
  commit: Ref,
  { options, attempts }: { options: string[]; attempts: string[][] },
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const refspecs of attempts) {
    await git(['init', '--quiet', '--bare', '--template='], { signal });
    try {
      const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...options];
      await git([...args, '--', address, ...refspecs], { signal });
    } catch (error) {
      if (error instanceof GitFailure && SERVER_CANNOT.test(error.message)) continue;
      throw error;
    }
    try {
      return (await git(['rev-parse', '--verify', `${commit.name}^{commit}`], { signal })).toString().trim();
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      // The ref no longer leads to the commit. We start again with an empty repository, or git would treat the
      // shallow history as complete.
      await rm(repositoryIn(home), { recursive: true });
    }
  }
  return undefined;
}

/** git has no limit of its own on what it fetches, so what it writes is watched. */
function withinDownloadLimit<T>(
  directory: string,
  { limits, signal }: FetchContext,
  download: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const check = async (): Promise<void> => enforceLimit(limits, 'downloadBytes', await sizeOf(directory));
  return withChildSignal(signal, async (controller) => {
    const timer = setInterval(() => void check().catch((error: unknown) => controller.abort(error)), SIZE_CHECK_MS);
    try {
      const result = await download(controller.signal);
      await check();
      return result;
    } finally {
      clearInterval(timer);
    }
  });
}

/** git renames and removes files meanwhile; those count as empty. */
export async function sizeOf(directory: string): Promise<number> {
  const names = await readdir(directory, { recursive: true }).catch(() => []);
  const entries = await Promise.all(names.map((name) => stat(join(directory, name)).catch(() => undefined)));
  return entries.reduce((sum, entry) => sum + (entry?.isFile() ? entry.size : 0), 0);
}
