import { compareVersions } from '@rukpak/api/internal';
import { InvalidInput } from '@rukpak/core';
import { parseRange } from '@rukpak/core/internal';

import { parseBundleVersion, type BundleVersion } from './order.js';

export type Wanted = (version: BundleVersion) => boolean;

/**
 * Reads `catalog.version`: Helm's dialect, as in OLM v1. But a channel says what is stable, and many publish nothing but
 * prereleases, so a range also holds the prereleases of the versions in it.
 */
export function wantedVersions(text = ''): Wanted {
  if (text.trim() === '') return () => true;
  const exact = parseBundleVersion(text.trim().replace(/^=? *v?/, ''));
  if (exact) {
    const release = exact.release.join('.');
    return (version) => compareVersions(version, exact) === 0 && (!release || release === version.release.join('.'));
  }
  const accepts = parseRange(text);
  if (!accepts)
    throw new InvalidInput(`catalog.version "${text}" is not a range: write it like 1.2.3, 1.x or >=1.2.0 <2.0.0`);
  const namesPrerelease = /\d-[0-9A-Za-z]/.test(text);
  return (version) => accepts(namesPrerelease ? version : { ...version, prerelease: [] });
}
