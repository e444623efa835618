import type { BundleSource } from '@rukpak/api';
import { messageOf } from '@rukpak/kube';

import { bundlePath, quoted } from '../../archive/bundle-path.js';
import { InvalidInput } from '../../failure.js';

export type GitSource = NonNullable<BundleSource['git']>;

export type Remote = { transport: 'http'; url: URL; address: string } | { transport: 'ssh'; address: string };

export type Ref = { kind: 'branch' | 'tag' | 'commit'; name: string; refspecSource: string };

// Neither the user nor the host can begin with a dash, which ssh would take for an option.
const USER_AND_HOST = String.raw`(\w[\w.+-]*@)?([a-z0-9][\w.-]*|\[[0-9a-f:]+\])`;
const SSH_URL = new RegExp(String.raw`^ssh://${USER_AND_HOST}(:\d+)?/\P{Cc}+$`, 'iu');
const SCP_LIKE = new RegExp(String.raw`^${USER_AND_HOST}:(?!:|//|-)\P{Cc}+$`, 'iu');
// git-check-ref-format(1). It also keeps out what has a meaning in a refspec.
const BAD_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^\/|[/.]$/u;

/** `address` is what git is given, and holds no credentials. */
export function parseRemote(repository: string): Remote {
  if (/^https?:\/\//i.test(repository) && URL.canParse(repository)) {
    const url = new URL(repository);
    return { transport: 'http', url, address: url.origin + url.pathname };
  }
  if (SSH_URL.test(repository)) return { transport: 'ssh', address: repository.replace(/^ssh/i, 'ssh') };
  // A URL that has lost a slash would pass for a host named like its scheme.
  if (SCP_LIKE.test(repository) && !/^https?:/i.test(repository)) return { transport: 'ssh', address: repository };
  throw new InvalidInput(
    'git.repository must be an http, https or ssh URL, such as https://example.com/team/repo.git or git@example.com:team/repo.git',
  );
}

export function sshEndpointOf(address: string): { host: string; port: number } {
  const [, , host = '', port = ':22'] = SSH_URL.exec(address) ?? SCP_LIKE.exec(address) ?? [];
  return { host, port: Number(port.slice(1)) };
}

/** The path of the bundle in the repository, which is empty for its root. */
export function parseDirectory({ directory = '' }: GitSource): string {
  try {
    return bundlePath(directory);
  } catch (error) {
    throw new InvalidInput(`git.directory: ${messageOf(error)}`, { cause: error });
  }
}

export function parseRef({ branch, tag, commit }: GitSource['ref']): Ref {
  if (commit) {
    if (!/^[0-9a-f]{40}$/i.test(commit)) {
      throw new InvalidInput(`git.ref.commit ${quoted(commit)} must be a full hash of 40 hexadecimal digits`);
    }
    return { kind: 'commit', name: commit.toLowerCase(), refspecSource: commit.toLowerCase() };
  }
  const name = branch || tag;
  const kind = branch ? 'branch' : 'tag';
  if (!name) throw new InvalidInput('git.ref must set one of branch, tag and commit');
  if (BAD_REF.test(name)) throw new InvalidInput(`git.ref.${kind} ${quoted(name)} is not a valid ${kind} name`);
  return { kind, name, refspecSource: `refs/${branch ? 'heads' : 'tags'}/${name}` };
}
