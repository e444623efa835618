import { quoted } from '../../archive/bundle-path.js';
import { InvalidInput } from '../../failure.js';
import type { NetworkOptions } from '../source.js';

export const DOCKER_HUB = 'docker.io';
const DOCKER_HUB_ALIASES = ['index.docker.io', 'registry-1.docker.io'];

export const DIGEST = /^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;
const HOST = /^([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d{1,5})?$/;
const PATH_COMPONENT = /^[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;

export interface Repository {
  /** `host[:port]`. */
  registry: string;
  path: string;
}

export interface ImageReference extends Repository {
  /** The digest if there is one, else the tag. */
  version: string;
}

/** Reads a reference as Docker does, and as Helm writes one (`oci://`, and `+` in a version). */
export function parseReference(ref: string, field = 'image.ref'): ImageReference {
  // What precedes an "@" could be a password, which must not be quoted.
  const shown = /@(?!sha\d+:)/.test(ref) ? '' : ` ${quoted(ref)}`;
  const refuse = (why: string): InvalidInput => new InvalidInput(`${field}${shown} is not valid: ${why}`);
  const [named = '', digest, ...extra] = ref.replace(/^oci:\/\//, '').split('@');
  if (named.includes('://')) throw refuse('leave out the scheme, as in example.com/team/bundle:v1');
  if (digest !== undefined && (extra.length > 0 || !DIGEST.test(digest))) {
    throw refuse('"@" must be followed by sha256: and 64 hexadecimal digits');
  }
  const colon = named.lastIndexOf(':');
  const tagged = colon > named.lastIndexOf('/');
  const tag = tagged ? named.slice(colon + 1).replaceAll('+', '_') : 'latest';
  if (!TAG.test(tag)) throw refuse('a tag has up to 128 letters, digits, ".", "_" and "-"');

  const { registry, path } = splitName(tagged ? named.slice(0, colon) : named);
  if (!HOST.test(registry) || !URL.canParse(`https://${registry}`)) throw refuse('the registry must be host[:port]');
  if (!path.split('/').every((component) => PATH_COMPONENT.test(component))) {
    throw refuse('a repository has lower-case letters and digits, separated by "/", ".", "_" or "-"');
  }
  return { registry, path, version: digest ?? tag };
}

export function nameOf({ registry, path }: Repository): string {
  return `${registry}/${path}`;
}

export function normalizeRegistry(host: string): string {
  const lower = host.toLowerCase();
  return DOCKER_HUB_ALIASES.includes(lower) ? DOCKER_HUB : lower;
}

/** Where to look, in order: each mirror that covers the repository, then the repository itself. */
export function locationsOf(repository: Repository, mirrors: NetworkOptions['mirrors']): Repository[] {
  const name = nameOf(repository);
  const mirrored = mirrors.flatMap(({ from, to }) => {
    const prefix = asPrefix(from);
    return `${name}/`.startsWith(`${prefix}/`) ? splitName(asPrefix(to) + name.slice(prefix.length), true) : [];
  });
  return [...mirrored, { registry: repository.registry, path: repository.path }];
}

function asPrefix(text: string): string {
  return text
    .replace(/^\w+:\/\//, '')
    .replace(/\/$/, '')
    .replace(/^[^/]+/, normalizeRegistry);
}

function splitName(name: string, startsWithHost = false): Repository {
  const [first = '', ...rest] = name.split('/');
  const hasHost = startsWithHost || (rest.length > 0 && (/[.:]/.test(first) || first === 'localhost'));
  const registry = hasHost ? normalizeRegistry(first) : DOCKER_HUB;
  const path = hasHost ? rest.join('/') : name;
  return { registry, path: registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path };
}
