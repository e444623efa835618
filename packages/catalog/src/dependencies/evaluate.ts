import type { Requirement } from '@rukpak/api/internal';
import type { Surroundings } from '@rukpak/core/internal';

import { parseCatalogRange } from '../versions/catalog-range.js';
import { parseBundleVersion } from '../versions/order.js';
import { describeRequirement } from './describe.js';

/** A description of each requirement that is not met. */
export function unmetBy(requirements: readonly Requirement[], surroundings: Surroundings): string[] {
  return requirements
    .filter((requirement) => holds(requirement, surroundings) === false)
    .map((requirement) => {
      const others = surroundings.operators.filter(
        ({ package: name }) => 'package' in requirement && name === requirement.package,
      );
      const found = others.map(
        ({ deployment, version }) => `BundleDeployment "${deployment}" runs ${version || 'a bundle without a version'}`,
      );
      return `${describeRequirement(requirement)}${found.length > 0 ? ` (${found.join(', ')})` : ''}`;
    });
}

/** A description of each requirement that is met now, and would not be afterwards. */
export function brokenBy(requirements: readonly Requirement[], now: Surroundings, afterwards: Surroundings): string[] {
  return requirements
    .filter((requirement) => holds(requirement, now) !== false && holds(requirement, afterwards) === false)
    .map(describeRequirement);
}

/** Undefined where it depends on a CEL rule. Such a rule is about a catalog's properties, and so is not evaluated. */
function holds(requirement: Requirement, surroundings: Surroundings): boolean | undefined {
  if ('cel' in requirement) return undefined;
  if ('api' in requirement) return surroundings.apis.has(requirement.api);
  if ('package' in requirement) {
    const accepts = parseCatalogRange(requirement.range);
    return surroundings.operators.some(({ package: name, version }) => {
      const parsed = parseBundleVersion(version);
      return name === requirement.package && parsed !== undefined && accepts?.(parsed) === true;
    });
  }
  const { needs, of } = requirement;
  const results = of.map((member) => holds(member, surroundings));
  if (results.includes(needs !== 'all')) return needs === 'any';
  return results.includes(undefined) ? undefined : needs !== 'any';
}
