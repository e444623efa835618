import type { BundleSource } from '@rukpak/api';

import { InvalidInput } from '../../failure.js';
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
  const address = url.slice('oci://'.length).replace(/\/+$/, '');
  // Neither is quoted, because it could hold a password. A tag that passed here would be ignored.
  const pins = 'put a version in helmRepository.version, and a digest in helmRepository.digest';
  if (/[:@]/.test(chart)) throw new InvalidInput(`helmRepository.chart must be a name alone: ${pins}`);
  if (/^[^/]*@/.test(address))
    throw new InvalidInput('helmRepository.url takes no login: put it in the Secret that auth.secret names');
  if (/\/.*[:@]/.test(address))
    throw new InvalidInput(`helmRepository.url must end before the chart's name, which goes in chart: ${pins}`);
  return parseReference(`${address}/${chart}`, 'helmRepository.url with its chart');
}
