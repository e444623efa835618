import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { isVersionTag } from '@rukpak/api/internal';

import { bundlePath } from '../../archive/bundle-path.js';
import { chooseVersion, requireRange } from '../../versions/choose.js';
import { requireSecret, withoutLogin, withSpecLogin } from '../credentials.js';
import { gather } from '../gather.js';
import { ask, type Offer, type Source, type SourceContext } from '../source.js';
import { prepareAccess } from './access.js';
import { Checkout } from './checkout.js';
import { findDirectory } from './directory.js';
import { fetchCommit } from './fetch-commit.js';
import { GitFailure, isolatedGit, type Repository } from './git-process.js';
import { commitOf, listRefs, tagsIn, type Refs } from './refs.js';
import { parseRemote, parseRef, type GitSource, type Remote } from './remote.js';

export const gitSource: Source<GitSource> = {
  async list(source, context) {
    const refs = await withRepository(source, context, (repository) => listRefs(repository, context.limits));
    return tagsIn(refs).map(({ version, revision }) => ({ name: version, revision }));
  },

  lookUp,

  async resolve(source, context) {
    // Checked here too, so that no pin is made of a spec that cannot be fetched.
    parseRemote(source.repository);
    const commit = source.ref.semver ? (await lookUp(source, context)).revision : await resolveRef(source, context);
    return { ...source, repository: withoutLogin(source.repository), ref: { commit } };
  },

  async fetch(pin, context) {
    const ref = parseRef(pin.ref);
    const directory = bundlePath(pin.directory ?? '');
    const files = await withRepository(pin, context, async (repository, remote) => {
      const commit = await fetchCommit(repository, ref, context);
      const origin = { remote, auth: pin.auth };
      const { root } = new Checkout({ repository, origin, commit }, pin.submodules ?? false, context);
      // Charts often link to a licence higher up, so the boundary is the repository's root and not the directory.
      const tree = { root, kind: 'repository' } as const;
      return gather(tree, await findDirectory(tree, directory, commit), context);
    });
    return { state: 'fetched', files };
  },
};

async function resolveRef(source: GitSource, context: SourceContext): Promise<string> {
  const ref = parseRef(source.ref);
  if (ref.kind === 'commit') return ref.name;
  return withRepository(source, context, async (repository) =>
    commitOf(await listRefs(repository, context.limits, ref), ref, repository),
  );
}

async function lookUp(source: GitSource, context: SourceContext): Promise<Offer> {
  const remote = parseRemote(source.repository);
  const range = source.ref.semver;
  if (!range) {
    const ref = parseRef(source.ref);
    return { version: ref.name, revision: commitOf(await sharedRefs(source, context), ref, remote) };
  }
  const wish = { range, field: 'git.ref.semver', among: `the tags of ${remote.address}` };
  requireRange(wish);
  const tags = tagsIn(await sharedRefs(source, context)).filter(({ version }) => isVersionTag(version));
  const { chosen, newerVersion } = chooseVersion(tags, wish);
  return { ...chosen, newerVersion };
}

/** One listing serves every branch, tag and range of the repository. */
async function sharedRefs(source: GitSource, context: SourceContext): Promise<Refs> {
  const { references, limits, bundle } = context;
  const repository = withSpecLogin(source.repository, bundle.spec.source.git?.repository);
  const name = source.auth?.secret?.name;
  const secret = name ? await requireSecret(references, name) : undefined;
  // Read once, so that the request is made with the very bytes that it is shared under.
  const fixed = { ...context, references: { ...references, secret: async () => secret } };
  return ask(context, {
    key: ['git', repository, Object.entries(secret ?? {}).sort(), Boolean(source.auth?.insecureSkipVerify)],
    host: /^(?:\w+:\/\/)?(?:[^@/]*@)?([^/]*)/.exec(repository)?.[1] ?? '',
    secret: name && `${references.namespace}/${name}`,
    ask: () => withRepository(source, fixed, (opened) => listRefs(opened, limits)),
  });
}

/** Gives `use` a scratch directory with access to the remote, and removes it afterwards. */
export async function withRepository<T>(
  source: GitSource,
  context: SourceContext,
  use: (repository: Repository, remote: Remote) => Promise<T>,
): Promise<T> {
  const remote = parseRemote(withSpecLogin(source.repository, context.bundle.spec.source.git?.repository));
  const home = await mkdtemp(join(tmpdir(), 'rukpak-git-'));
  try {
    const git = isolatedGit(home, await prepareAccess(remote, source.auth, home, context), context.signal);
    return await use({ git, home, address: remote.address }, remote);
  } catch (error) {
    throw error instanceof GitFailure ? error.reworded((text) => `bundle unpack git clone error: ${text}`) : error;
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
