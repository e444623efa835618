import { isVersionTag } from '@rukpak/api/internal';

import { chooseVersion, requireRange } from '../../versions/choose.js';
import { snapshotSecret, withoutLogin, withSpecLogin } from '../credentials.js';
import { gather } from '../gather.js';
import { hostIn } from '../origin.js';
import { ask, type Offer, type Source, type SourceContext } from '../source.js';
import { Checkout } from './checkout.js';
import { findDirectory } from './directory.js';
import { GitFailure, type Repository } from './git-process.js';
import { commitOf, listRefs, tagsIn, type Refs } from './refs.js';
import type { Origin } from './related-remote.js';
import { parseDirectory, parseRemote, parseRef, type GitSource, type Ref } from './remote.js';
import { withScratchRepository } from './scratch-repository.js';

const CLONE_ERROR = 'bundle unpack git clone error: ';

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
    const directory = parseDirectory(pin);
    const wanted = { origin: originOf(pin, context), ref, named: context.bundle.spec.source.git?.ref };
    const files = await new Checkout(wanted, pin.submodules ?? false, context)
      .read(async (root, commit) => {
        // Charts often link to a licence higher up, so the boundary is the repository's root and not the directory.
        const tree = { root, kind: 'repository' } as const;
        return gather(tree, await findDirectory(tree, directory, commit), context);
      })
      .catch(asCloneError);
    return { state: 'fetched', files };
  },
};

async function resolveRef(source: GitSource, context: SourceContext): Promise<string> {
  const ref = parseRef(source.ref);
  if (ref.kind === 'commit') return ref.name;
  return sharedRefs(source, context, ref)
    .then((refs) => commitOf(refs, ref, parseRemote(source.repository)))
    .catch(asCloneError);
}

async function lookUp(source: GitSource, context: SourceContext): Promise<Offer> {
  const remote = parseRemote(source.repository);
  const range = source.ref.semver;
  if (!range) {
    const ref = parseRef(source.ref);
    return { version: ref.name, revision: commitOf(await sharedRefs(source, context), ref, remote) };
  }
  const request = { range, field: 'git.ref.semver', among: `the tags of ${remote.address}` };
  requireRange(request);
  const tags = tagsIn(await sharedRefs(source, context)).filter(({ version }) => isVersionTag(version));
  const { chosen, newerVersion } = chooseVersion(tags, request);
  return { ...chosen, newerVersion };
}

/** One listing serves every branch, tag and range of the repository, unless it is of `only` one. */
async function sharedRefs(source: GitSource, context: SourceContext, only?: Ref): Promise<Refs> {
  const { references, limits, bundle } = context;
  const repository = withSpecLogin(source.repository, bundle.spec.source.git?.repository);
  const name = source.auth?.secret?.name;
  const secret = await snapshotSecret(references, name);
  const fixed = { ...context, references: secret.references };
  return ask(context, {
    key: ['git', repository, secret.entries, Boolean(source.auth?.insecureSkipVerify), only],
    host: hostIn(repository),
    secret: name && `${references.namespace}/${name}`,
    ask: () => withRepository(source, fixed, (opened) => listRefs(opened, limits, only)),
  });
}

export async function withRepository<T>(
  source: GitSource,
  context: SourceContext,
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  return withScratchRepository(originOf(source, context), context, use).catch(asCloneError);
}

function originOf({ repository, auth }: GitSource, { bundle }: SourceContext): Origin {
  return { remote: parseRemote(withSpecLogin(repository, bundle.spec.source.git?.repository)), auth };
}

function asCloneError(error: unknown): never {
  const reword = (text: string): string => (text.startsWith(CLONE_ERROR) ? text : CLONE_ERROR + text);
  throw error instanceof GitFailure ? error.reworded(reword) : error;
}
