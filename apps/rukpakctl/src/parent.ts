import { BUNDLE_DEPLOYMENT, OWNER_KIND_LABEL, OWNER_NAME_LABEL, type BundleDeployment } from '@rukpak/api';
import type { KubeClient } from '@rukpak/kube';

/** A deployment that another one's bundle declares would be put back within moments of any change. */
export async function refuseIfChild(
  client: KubeClient,
  { metadata: { name, labels } }: BundleDeployment,
): Promise<void> {
  const parentName = labels?.[OWNER_KIND_LABEL] === BUNDLE_DEPLOYMENT.kind ? labels[OWNER_NAME_LABEL] : undefined;
  if (parentName === undefined || parentName === name) return;
  const parent = await client.get<BundleDeployment>({ ...BUNDLE_DEPLOYMENT, name: parentName });
  const isIgnored = parent?.spec.ignoreDifferences?.some(
    (rule) =>
      (rule.kind ?? BUNDLE_DEPLOYMENT.kind) === BUNDLE_DEPLOYMENT.kind &&
      (rule.name ?? name) === name &&
      rule.jsonPointers.some((pointer) => /^\/spec($|\/template|\/config)/.test(pointer)),
  );
  if (!parent || parent.spec.suspend || isIgnored) return;
  throw new Error(
    `BundleDeployment "${name}" is part of "${parentName}", which would undo the change: change or roll back "${parentName}", or suspend it first`,
  );
}
