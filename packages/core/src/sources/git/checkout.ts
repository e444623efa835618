import { mkdtemp, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';

import { Failure } from '@rukpak/kube';
import pLimit from 'p-limit';

import { quoted } from '../../archive/bundle-path.js';
import { InvalidInput } from '../../failure.js';
import type { DirectoryNode, TreeNode } from '../../tree/nodes.js';
import { sideFetch } from '../side-fetch.js';
import type { FetchContext } from '../source.js';
import { prepareAccess } from './access.js';
import { commitTree } from './commit-tree.js';
import { committedConfig } from './committed-config.js';
import { fetchCommit } from './fetch-commit.js';
import { isolatedGit, type Repository } from './git-process.js';
import { lfsReader } from './lfs.js';
import { originOf, submoduleRemote, type Origin } from './related-remote.js';
import { parseRef } from './remote.js';

const MAX_DEPTH = 5;
const MAX_SUBMODULES = 100;
const AT_ONCE = 8;
const TIME_SHARE = 1 / 3;
const OWN_SERVER = "git.auth is used only for the repository's own scheme, host and port";

/** One fetched commit: of the Bundle's repository, or of a submodule. */
interface Fetched {
  repository: Repository;
  origin: Origin;
  commit: string;
  /** Where it is in the Bundle's repository. */
  path: string;
  depth: number;
}

/** A commit as a checkout would show it. A submodule or an LFS file is fetched only when it is read. */
export class Checkout {
  readonly root: DirectoryNode;
  readonly #top: Fetched;
  readonly #withSubmodules: boolean;
  readonly #context: FetchContext;
  readonly #submodules = new Map<string, Promise<DirectoryNode>>();
  readonly #inTurn = pLimit(AT_ONCE);

  constructor(top: Omit<Fetched, 'path' | 'depth'>, withSubmodules: boolean, context: FetchContext) {
    this.#top = { ...top, path: '', depth: 0 };
    this.#withSubmodules = withSubmodules;
    this.#context = context;
    this.root = this.#treeOf(this.#top);
  }

  #treeOf(fetched: Fetched): DirectoryNode {
    const { repository, commit, origin } = fetched;
    return commitTree(repository.git, commit, this.#context.limits, {
      submodule: (path, wanted) => this.#submodule(fetched, path, wanted),
      readLarge: lfsReader({ git: repository.git, commit, origin, own: this.#top.origin }, this.#context),
    });
  }

  #submodule(parent: Fetched, path: string, commit: string): TreeNode {
    const whole = posix.join(parent.path, path);
    const subject = `submodule ${quoted(whole)}`;
    if (!this.#withSubmodules) return { type: 'missing', why: `${subject} is not fetched: set git.submodules to true` };
    const open = (): Promise<DirectoryNode> =>
      this.#inTurn(this.#fetch.bind(this), parent, path, commit, this.#submodules.size).catch((error: unknown) => {
        const failure = Failure.from(error);
        const remedy =
          failure.retry === 'onChange' ? '' : '. Check its url in .gitmodules, and that the commit is pushed';
        throw failure.reworded((message) => `${subject} could not be fetched: ${message}${remedy}`);
      });
    const children: DirectoryNode['children'] = async (all) => {
      const root = this.#submodules.get(whole) ?? open();
      this.#submodules.set(whole, root);
      return (await root).children(all);
    };
    return { type: 'directory', isSubmodule: true, children };
  }

  async #fetch(parent: Fetched, path: string, wanted: string, earlier: number): Promise<DirectoryNode> {
    if (parent.depth >= MAX_DEPTH || earlier >= MAX_SUBMODULES) {
      throw new InvalidInput(`a Bundle may have ${MAX_SUBMODULES} submodules, nested ${MAX_DEPTH} deep: use fewer`);
    }
    const origin = originOf(submoduleRemote(await this.#urlOf(parent, path), parent.origin.remote), this.#top.origin);
    const { remote, auth } = origin;
    if (remote.transport === 'ssh' && !auth) {
      throw new InvalidInput(
        `${remote.address} needs an SSH key, and ${OWN_SERVER}: give it an https or a relative url`,
      );
    }
    // Within the Bundle's own directory, so that all count against one download limit, and are removed together.
    const scratch = this.#top.repository.home;
    const home = await mkdtemp(join(scratch, 'submodule-'));
    try {
      const access = await prepareAccess(remote, auth, home, this.#context, auth ? undefined : OWN_SERVER);
      const repository = { git: isolatedGit(home, access, this.#context.signal), home, address: remote.address };
      const commit = await sideFetch(this.#context, TIME_SHARE, (context) =>
        fetchCommit(repository, parseRef({ commit: wanted }), context, { scratch }),
      );
      return this.#treeOf({ repository, origin, commit, path: posix.join(parent.path, path), depth: parent.depth + 1 });
    } catch (error) {
      await rm(home, { recursive: true, force: true, maxRetries: 3 });
      throw error;
    }
  }

  async #urlOf({ repository, commit }: Fetched, path: string): Promise<string> {
    const settings = await committedConfig(repository.git, commit, '.gitmodules', this.#context.limits);
    const key = [...settings].find(
      ([name, value]) => /^submodule\..+\.path$/.test(name) && value.replace(/\/$/, '') === path,
    )?.[0];
    const url = key && settings.get(key.replace(/path$/, 'url'));
    if (url) return url;
    throw new InvalidInput('.gitmodules gives no url for it: add one, or remove the submodule');
  }
}
