import type { Requirement } from '@rukpak/api/internal';

const GROUPS = { all: 'all of', any: 'one of', not: 'the absence of' };

export function describeRequirement(requirement: Requirement): string {
  const why = requirement.message ? ` (${requirement.message})` : '';
  if ('package' in requirement) return `the package ${requirement.package} ${requirement.range}${why}`;
  if ('cel' in requirement) return `the CEL rule ${requirement.cel}${why}`;
  if ('of' in requirement)
    return `${GROUPS[requirement.needs]} [${requirement.of.map(describeRequirement).join('; ')}]${why}`;
  const providers = requirement.providedBy?.length
    ? `, which the package ${requirement.providedBy.join(' or ')} provides`
    : '';
  return `the API ${requirement.api}${providers}${why}`;
}
