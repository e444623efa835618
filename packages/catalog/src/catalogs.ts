import type { Catalogs } from '@rukpak/core/internal';

import { brokenBy, unmetBy } from './dependencies/evaluate.js';
import { lookUp } from './look-up.js';

export const catalogs: Catalogs = { source: { lookUp }, unmetBy, brokenBy };
