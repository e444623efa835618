import { compareVersions, parseVersion, type SemanticVersion } from '@rukpak/api/internal';

export interface BundleVersion extends SemanticVersion {
  /** What follows a `+`. OLM takes it for the number of a rebuild. */
  release: string[];
}

const THREE_NUMBERS = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)($|[-+])/;
const ZERO: SemanticVersion['numbers'] = [0n, 0n, 0n];

/** As OLM reads a version: three numbers, with no `v` and no leading zero. */
export function parseBundleVersion(text: string): BundleVersion | undefined {
  const version = THREE_NUMBERS.test(text) ? parseVersion(text) : undefined;
  return version && { ...version, release: text.split('+')[1]?.split('.') ?? [] };
}

/** Negative if `a` is the lower. A rebuild is above the version without one. */
export function compareBundleVersions(a: BundleVersion, b: BundleVersion): number {
  const byVersion = compareVersions(a, b);
  if (byVersion !== 0) return byVersion;
  if (a.release.length === 0 || b.release.length === 0) return a.release.length - b.release.length;
  return compareVersions({ numbers: ZERO, prerelease: a.release }, { numbers: ZERO, prerelease: b.release });
}
