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
