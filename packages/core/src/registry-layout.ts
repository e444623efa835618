/**
 * The stored content of a registry+v1 Bundle, which the registry provisioner writes and the plain one reads. It holds
 * the original files, and either the conversion or the reason.
 */
export const REGISTRY_LAYOUT = {
  /** The directory of the bundle's own `manifests/` and `metadata/`. */
  original: 'original',
  /** The conversion with default settings: a plain+v0 bundle, at the path where RukPak put it. */
  conversion: 'manifests/manifest.yaml',
  /** Why default settings cannot convert the bundle. */
  reason: 'not-converted.txt',
} as const;
