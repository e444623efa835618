import type { Catalogs } from '@rukpak/core/internal';

import { packageOf } from './choose.js';
import { brokenBy, unmetBy } from './dependencies/evaluate.js';
import { lookUp } from './look-up.js';
import { readCatalogImage } from './read/image.js';

export const catalogs: Catalogs = {
  source: { lookUp },
  unmetBy,
  brokenBy,
  async imageOf(spec, bundle, digest, context) {
    const { catalog } = await readCatalogImage(spec.image, context, digest);
    return packageOf(catalog, spec.package).bundles.get(bundle)?.image;
  },
};
