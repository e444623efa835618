import { isDeepStrictEqual } from 'node:util';

import { BUNDLE_DEPLOYMENT, OWNER_KIND_LABEL, OWNER_NAME_LABEL, type Bundle, type BundleDeployment } from '@rukpak/api';

type Resource = Bundle | BundleDeployment;

export function hasClass(resource: Resource, provisionerId: string): boolean {
  return resource.spec.provisionerClassName === provisionerId;
}

/** The name of the deployment that generated a Bundle. */
export function deploymentOf({ metadata: { labels } }: Bundle): string | undefined {
  return labels?.[OWNER_KIND_LABEL] === BUNDLE_DEPLOYMENT.kind ? labels[OWNER_NAME_LABEL] : undefined;
}

export function isUnpacked(bundle: Bundle): boolean {
  return bundle.status?.phase === 'Unpacked' && !bundle.metadata.deletionTimestamp;
}

/** False for a change that a reconciler makes to its own resource, which would only wake it again. */
export function needsReconcile(current: Resource | undefined, previous: Resource | undefined): boolean {
  if (!current || !previous || current === previous) return true;
  const lostFinalizer = previous.metadata.finalizers?.some((name) => !current.metadata.finalizers?.includes(name));
  const inputs = ({ metadata: { uid, generation, deletionTimestamp, labels, annotations } }: Resource): unknown => [
    uid,
    generation,
    deletionTimestamp,
    labels,
    annotations,
  ];
  return lostFinalizer === true || !isDeepStrictEqual(inputs(current), inputs(previous));
}

export interface LabelSelector {
  /** The labels that it looks at. */
  keys: string[];
  matches(labels: Record<string, string> | undefined): boolean;
}

const REQUIREMENT =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)(?:\s*(?<operator>==?|!=)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\))?$/;

/** Reads kubectl's selector syntax. The empty selector matches everything. */
export function parseLabelSelector(text: string): LabelSelector {
  const parts = text.trim() === '' ? [] : text.split(/,(?![^(]*\))/);
  const requirements = parts.map((part) => {
    const { absent, key, operator, value, set, values } = REQUIREMENT.exec(part.trim())?.groups ?? {};
    if (!key || (absent && (operator || set))) {
      throw new Error(`"${part.trim()}" is not a label requirement: write it like shard=a, shard in (a,b) or !shard`);
    }
    const accepted = operator ? [value] : values?.split(',').map((item) => item.trim());
    return { key, accepted, negated: Boolean(absent) || operator === '!=' || set === 'notin' };
  });
  return {
    keys: [...new Set(requirements.map(({ key }) => key))],
    matches: (labels = {}) =>
      requirements.every(
        ({ key, accepted, negated }) =>
          (Object.hasOwn(labels, key) && (accepted?.includes(labels[key]) ?? true)) !== negated,
      ),
  };
}
