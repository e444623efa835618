import type { BundleSource } from '@rukpak/api';

import type { Files } from '../../files.js';
import type { VersionRequest } from '../../versions/choose.js';
import { parseReference, type ImageReference } from '../image/reference.js';
import type { Offer, FetchContext } from '../source.js';

export type HelmRepositorySource = NonNullable<BundleSource['helmRepository']>;

/** One of the two ways in which charts are published. */
export interface ChartRepository {
  lookUp(source: HelmRepositorySource, context: FetchContext): Promise<Offer>;
  files(pin: HelmRepositorySource, context: FetchContext): Promise<Files>;
}

export function versionRequestOf({ version }: HelmRepositorySource): Omit<VersionRequest, 'among'> {
  return { range: version || '*', field: 'helmRepository.version' };
}

export const isInRegistry = ({ url }: HelmRepositorySource): boolean => /^oci:/i.test(url);

/** Where a registry has the chart. */
export function parseChartReference({ url, chart }: HelmRepositorySource): ImageReference {
  const name = `${url.slice('oci://'.length).replace(/\/+$/, '')}/${chart}`;
  return parseReference(name, 'helmRepository.url with its chart');
}
