import type { BundleSource } from '@rukpak/api';

import type { Files } from './files.js';
import type { SourceContext } from './sources/source.js';
import { fetchPin, resolveSource } from './sources/steps.js';

/** @deprecated Use `SourcePin` and `Content`. */
export type Fetched =
  { state: 'fetched'; files: Files; resolved: BundleSource } | { state: 'pending'; message: string };

/** @deprecated Use `resolveSource`, and then `fetchPin`. */
export async function fetchSource(source: BundleSource, context: SourceContext): Promise<Fetched> {
  const resolved = await resolveSource(source, context);
  const content = await fetchPin(resolved, context);
  return content.state === 'pending' ? content : { ...content, resolved };
}
