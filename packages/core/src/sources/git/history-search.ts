import { createHash } from 'node:crypto';

import { LRUCache } from 'lru-cache';

import { enforceLimit } from '../../limits.js';
import type { FetchContext } from '../source.js';
import type { Repository } from './git-process.js';
import type { Ref } from './remote.js';

// An entry expires, because a shallow mirror can gain history while its refs stay where they are.
const searchedInVain = new LRUCache<string, true>({ max: 1000, ttl: 60 * 60_000 });

/**
 * Runs `search`, which downloads the whole history, unless the same branches and tags have already been found to lack the
 * commit. Otherwise one mistyped commit would cost a clone at every retry. Each caller lists the refs with its own
 * credentials, so it learns nothing from another's search.
 */
export async function searchHistoryOnce(
  { git, address }: Repository,
  commit: Ref,
  { limits, network }: FetchContext,
  search: () => Promise<string | undefined>,
): Promise<string | undefined> {
  let bytes = 0;
  const refs = await git(['ls-remote', '--heads', '--tags', '--', address], {
    inspect: (chunk) => enforceLimit(limits, 'downloadBytes', (bytes += chunk.length)),
  });
  const identity = JSON.stringify([address, network.confinement?.namespace, commit]);
  const key = createHash('sha256').update(identity).update(refs).digest('base64');
  if (searchedInVain.has(key)) return undefined;
  const found = await search();
  if (!found) searchedInVain.set(key, true);
  return found;
}
