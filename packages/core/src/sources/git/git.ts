import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { bundlePath, quoted } from '../../archive/bundle-path.js';
import { enforceLimit } from '../../limits.js';
import { withoutLogin, withSpecLogin } from '../credentials.js';
import type { Fetched, SourceContext } from '../source.js';
import { prepareAccess } from './access.js';
import { GitFailure, isolatedGit, repositoryIn, type Git } from './git-process.js';
import { parseRemote, parseRevision, type GitSource, type Revision } from './remote.js';
import { readTree } from './tree.js';

const FETCHED_REF = 'refs/fetched';
const SIZE_CHECK_MS = 200;
const NEEDS_FULL_FETCH = /shallow|not our ref|unadvertised object/;

export async function fetchGit(source: GitSource, context: SourceContext): Promise<Fetched> {
  const remote = parseRemote(withSpecLogin(source.repository, context.bundle.spec.source.git?.repository));
  const revision = parseRevision(source.ref);
  const directory = bundlePath(source.directory ?? '');

  const home = await mkdtemp(join(tmpdir(), 'rukpak-git-'));
  try {
    const git = isolatedGit(home, await prepareAccess(remote, source.auth, home, context), context.signal);
    await git(['init', '--quiet', '--bare', '--template=']);
    const commit = await withinDownloadLimit(home, context, (signal) =>
      fetchCommit((args) => git(args, { signal }), remote.address, revision),
    );
    const files = await readTree(git, commit, directory, context);
    const resolved = { type: 'git', git: { ...source, repository: withoutLogin(source.repository), ref: { commit } } };
    return { state: 'fetched', files, resolved };
  } catch (error) {
    throw error instanceof GitFailure ? new Error(`bundle unpack git clone error: ${error.message}`) : error;
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function fetchCommit(git: Git, address: string, { kind, name, refspecSource }: Revision): Promise<string> {
  const fetch = (options: string[], refspecs: string[]): Promise<Buffer> =>
    git(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...options, '--', address, ...refspecs]);
  const missing = new GitFailure(`${kind} ${quoted(name)} was not found in ${address}`);
  const wanted = [`+${refspecSource}:${FETCHED_REF}`];
  try {
    await fetch(['--depth=1'], wanted).catch((error: unknown) => {
      if (!(error instanceof GitFailure && NEEDS_FULL_FETCH.test(error.message))) throw error;
      // Some servers cannot cut history, or hand out only what a branch or tag points at.
      return fetch([], kind === 'commit' ? ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'] : wanted);
    });
  } catch (error) {
    throw error instanceof GitFailure && error.message.includes("couldn't find remote ref") ? missing : error;
  }
  const commit = await git(['rev-parse', '--verify', `${kind === 'commit' ? name : FETCHED_REF}^{commit}`]).catch(
    (error: unknown) => {
      throw error instanceof GitFailure ? missing : error;
    },
  );
  return commit.toString().trim();
}

/** git has no limit of its own on what it fetches, so what it writes is watched. */
async function withinDownloadLimit<T>(
  home: string,
  { limits, signal }: SourceContext,
  download: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const tooLarge = new AbortController();
  const check = async (): Promise<void> => enforceLimit(limits, 'downloadBytes', await sizeOf(repositoryIn(home)));
  const timer = setInterval(() => void check().catch((error: unknown) => tooLarge.abort(error)), SIZE_CHECK_MS);
  try {
    const result = await download(AbortSignal.any([signal, tooLarge.signal]));
    await check();
    return result;
  } finally {
    clearInterval(timer);
  }
}

/** git renames and removes files meanwhile; those count as empty. */
async function sizeOf(directory: string): Promise<number> {
  const names = await readdir(directory, { recursive: true }).catch(() => []);
  const entries = await Promise.all(names.map((name) => stat(join(directory, name)).catch(() => undefined)));
  return entries.reduce((sum, entry) => sum + (entry?.isFile() ? entry.size : 0), 0);
}
