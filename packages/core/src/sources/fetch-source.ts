import type { BundleSource } from '@rukpak/api';

import { InvalidInput } from '../failure.js';
import { limitMessage } from '../limits.js';
import { fetchConfigMaps } from './config-maps.js';
import { fetchHttp } from './http.js';
import type { Fetched, SourceContext } from './source.js';
import { fetchUpload } from './upload.js';

/** Throws `InvalidInput` for what will not pass by itself. Any other error is worth a retry. */
export async function fetchSource(source: BundleSource, context: SourceContext): Promise<Fetched> {
  const { signal, limits } = context;
  signal.throwIfAborted();
  const deadline = new AbortController();
  const expire = (): void =>
    deadline.abort(new Error(`the ${source.type} source timed out: ${limitMessage(limits, 'timeoutMs')}`));
  const follow = (): void =>
    (signal.reason as Error | undefined)?.name === 'TimeoutError' ? expire() : deadline.abort(signal.reason);
  const timer = setTimeout(expire, limits.timeoutMs);
  signal.addEventListener('abort', follow);
  try {
    return await fetchByType(source, { ...context, signal: deadline.signal });
  } catch (error) {
    // After an abort, the source's own error only says that its connection or process went away.
    throw deadline.signal.aborted ? deadline.signal.reason : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', follow);
  }
}

async function fetchByType(source: BundleSource, context: SourceContext): Promise<Fetched> {
  switch (source.type) {
    case 'image':
      return (await import('./image/image.js')).fetchImage(member(source, 'image'), context);
    case 'git':
      return (await import('./git/git.js')).fetchGit(member(source, 'git'), context);
    case 'http':
      return fetchHttp(member(source, 'http'), context);
    case 'configMaps':
      return fetchConfigMaps(member(source, 'configMaps'), context);
    case 'upload':
      return fetchUpload(context);
    default:
      throw new InvalidInput(`source type "${source.type}" not supported: use image, git, http, configMaps or upload`);
  }
}

function member<Type extends keyof BundleSource>(source: BundleSource, type: Type): NonNullable<BundleSource[Type]> {
  const value = source[type];
  if (!value) throw new InvalidInput(`bundle.spec.source.${type} must be set for source type "${type}"`);
  return value;
}
