import { isDeepStrictEqual } from 'node:util';

import { HELM_PROVISIONER, TEMPLATE_HASH_LABEL, findCondition } from '@rukpak/api';
import type { Bundle, BundleDeployment, BundleTemplate } from '@rukpak/api';
import { bundleName, deploymentOf, templateHash } from '@rukpak/core';
import { parseMapping } from '@rukpak/format-helm';

// Before v0.16 the hash came from a dump of Go values, which cannot be computed here.
const LONGEST_OLD_HASH = 10;

/** How a deployment's Bundles relate to its template. */
export interface Lineage {
  /** What the template's Bundle is called today. */
  name: string;
  hash: string;
  current?: Bundle;
  /** The same template's Bundle under an older name. */
  predecessor?: Bundle;
  active?: Bundle;
}

export function traceLineage({ metadata, spec, status }: BundleDeployment, all: Bundle[]): Lineage {
  const bundles = all.filter((bundle) => deploymentOf(bundle) === metadata.name && !bundle.metadata.deletionTimestamp);
  const hash = templateHash(spec.template);
  const current = bundles.find((bundle) => hashOf(bundle) === hash);
  const active = bundles.find((bundle) => bundle.metadata.name === status?.activeBundle);
  const predecessor = [...(active ? [active] : []), ...bundles].find(
    (bundle) => hashOf(bundle).length <= LONGEST_OLD_HASH && cameFrom(bundle, spec.template),
  );
  return { name: current?.metadata.name ?? bundleName(metadata.name, hash), hash, current, predecessor, active };
}

/**
 * Whether the spec asks for something that RukPak had not installed yet. Such a deployment is not pinned, or the
 * change would be reported as installed and never happen.
 */
export function hasPendingChange(
  deployment: BundleDeployment,
  { active, current, predecessor }: Lineage,
  installedValues: Record<string, unknown> = {},
): boolean {
  const { metadata, spec, status } = deployment;
  if (active && active !== current && active !== predecessor) return true;
  const settled =
    findCondition(deployment, 'Installed')?.status !== 'False' &&
    findCondition(deployment, 'HasValidBundle')?.status !== 'False' &&
    (status?.observedGeneration || metadata.generation) === metadata.generation;
  if (settled) return false;
  if (!active) return true;
  if (spec.provisionerClassName !== HELM_PROVISIONER) return false;
  try {
    return !isDeepStrictEqual(parseMapping('values', (spec.config?.values ?? '') as string), installedValues);
  } catch {
    // Values that cannot be read were never installed. The provisioner says what is wrong with them.
    return true;
  }
}

/** A template that gives this Bundle's content again. */
export function templateOf({ metadata: { labels = {}, annotations }, spec }: Bundle): BundleTemplate {
  const own = Object.entries(labels).filter(([key]) => !key.startsWith('core.rukpak.io/'));
  return { metadata: { labels: Object.fromEntries(own), annotations }, spec };
}

function hashOf({ metadata }: Bundle): string {
  return metadata.labels?.[TEMPLATE_HASH_LABEL] ?? '';
}

/** Labels count, because they are all that tells one upload from the next. */
function cameFrom({ metadata, spec }: Bundle, template: BundleTemplate): boolean {
  const holds = (field: 'labels' | 'annotations'): boolean =>
    Object.entries(template.metadata?.[field] ?? {}).every(([key, value]) => metadata[field]?.[key] === value);
  return templateHash({ spec }) === templateHash({ spec: template.spec }) && holds('labels') && holds('annotations');
}
