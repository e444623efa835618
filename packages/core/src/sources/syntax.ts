import type { BundleSource } from '@rukpak/api';

import { parseRef, parseRemote } from './git/remote.js';
import { isInRegistry } from './helm-repository/chart-repository.js';
import { parseReference } from './image/reference.js';
import { parseWebUrl } from './web-file.js';

/** Throws what a fetch would throw for an address or a ref that is written wrongly, and asks no server. */
export function checkSourceSyntax({ type, git, http, image, catalog, helmRepository }: BundleSource): void {
  if (type === 'git' && git) {
    parseRemote(git.repository);
    if (!git.ref.semver) parseRef(git.ref);
  }
  if (type === 'http' && http) parseWebUrl(http.url, 'http.url');
  if (type === 'image' && image) parseReference(image.ref);
  if (type === 'catalog' && catalog) parseReference(catalog.image.ref, 'catalog.image.ref');
  if (type === 'helmRepository' && helmRepository && !isInRegistry(helmRepository))
    parseWebUrl(helmRepository.url, 'helmRepository.url');
}
