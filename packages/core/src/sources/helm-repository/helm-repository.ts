import { isVersionTag } from '@rukpak/api/internal';

import { withoutLogin } from '../credentials.js';
import type { Source } from '../source.js';
import { isInRegistry, type ChartRepository, type HelmRepositorySource } from './chart-repository.js';
import { indexedRepository } from './indexed-repository.js';
import { ociRepository } from './oci-repository.js';

const kindOf = (source: HelmRepositorySource): ChartRepository =>
  isInRegistry(source) ? ociRepository : indexedRepository;

export const helmRepositorySource: Source<HelmRepositorySource> = {
  lookUp: (source, context) => kindOf(source).lookUp(source, context),

  async resolve(source, context) {
    const url = withoutLogin(source.url);
    if (source.digest && isVersionTag(source.version ?? '')) return { ...source, url };
    const { version, revision } = await kindOf(source).lookUp(source, context);
    return { ...source, url, version, digest: source.digest || revision };
  },

  fetch: async (pin, context) => ({ state: 'fetched', files: await kindOf(pin).files(pin, context) }),
};
