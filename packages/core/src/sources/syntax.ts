import type { BundleSource } from '@rukpak/api';

import { parseDirectory, parseRef, parseRemote } from './git/remote.js';
import { isInRegistry, parseChartReference } from './helm-repository/chart-repository.js';
import { parseReference } from './image/reference.js';
import { parseWebUrl } from './web-file.js';

/** Throws what a fetch would throw for an address, a ref or a directory that is written wrongly, and asks no server. */
export function checkSourceSyntax({ type, git, http, image, catalog, helmRepository }: BundleSource): void {
  if (type === 'git' && git) {
    parseRemote(git.repository);
    parseDirectory(git);
    if (!git.ref.semver) parseRef(git.ref);
  }
  if (type === 'http' && http) parseWebUrl(http.url, 'http.url');
  if (type === 'image' && image) parseReference(image.ref);
  if (type === 'catalog' && catalog) parseReference(catalog.image.ref, 'catalog.image.ref');
  if (type === 'helmRepository' && helmRepository) {
    if (isInRegistry(helmRepository)) parseChartReference(helmRepository);
    else parseWebUrl(helmRepository.url, 'helmRepository.url');
  }
}
