import type { CatalogLoader } from '@rukpak/core/internal';

/** The code is loaded on first use, so that a provisioner that never meets a catalog does not hold it. */
export const loadCatalogs: CatalogLoader = async () => (await import('./catalogs.js')).catalogs;
