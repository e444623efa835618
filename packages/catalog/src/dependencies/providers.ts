import type { Requirement } from '@rukpak/api/internal';

import type { Catalog } from '../model.js';

const PROVIDERS_SHOWN = 3;

/** Notes, for each API that is required, which of the catalog's other packages provide it. */
export function withProviders(requirement: Requirement, catalog: Catalog, dependent: string): Requirement {
  if ('of' in requirement)
    return { ...requirement, of: requirement.of.map((member) => withProviders(member, catalog, dependent)) };
  if (!('api' in requirement)) return requirement;
  const providers = [...catalog.packages.values()].filter(
    ({ name, provides }) => name !== dependent && provides.has(requirement.api),
  );
  return { ...requirement, providedBy: providers.slice(0, PROVIDERS_SHOWN).map(({ name }) => name) };
}

export function celRulesIn(requirement: Requirement): Requirement[] {
  if ('of' in requirement) return requirement.of.flatMap(celRulesIn);
  return 'cel' in requirement ? [requirement] : [];
}
