import { BUNDLE_DEPLOYMENT, type BundleDeployment } from '@rukpak/api';
import { plan, preview } from '@rukpak/engine';
import { isKind, type KubeClient, type ObjectRef } from '@rukpak/kube';
import { UnreadableLedger, uninstallSteps } from '@rukpak/revisions';

import { openInstallation } from './installation.js';

export interface Removal {
  deleted: ObjectRef[];
  kept: (ObjectRef & { reason: string })[];
  hooks: (ObjectRef & { event: string })[];
  warnings: string[];
}

/** What deleting the deployment would do, and with it the deployments among its objects. */
export async function previewRemoval(
  client: KubeClient,
  deployment: BundleDeployment,
  systemNamespace: string,
): Promise<Removal> {
  const removal: Removal = { deleted: [], kept: [], hooks: [], warnings: [] };
  const visited = new Set<string>();

  async function add(living: BundleDeployment): Promise<void> {
    visited.add(living.metadata.name);
    const deleting = { ...living, metadata: { ...living.metadata, deletionTimestamp: new Date().toISOString() } };
    const isOrphaning = living.spec.deletionPolicy === 'Orphan';
    const installation = await openInstallation(client, isOrphaning ? deleting : living, systemNamespace).catch(
      (error: unknown) => {
        if (!(isOrphaning && error instanceof UnreadableLedger)) throw error;
        removal.warnings.push(`the objects that stay are not listed: ${error.message}`);
      },
    );
    if (!installation) return;
    const steps = await uninstallSteps({ ...installation, deployment: deleting }, installation.target);
    for (const change of (await preview(plan(installation.target, steps))).changes) {
      const { type, ref } = change;
      if (isOrphaning) {
        if (type === 'prune' || type === 'keep') removal.kept.push({ ...ref, reason: 'the deletion policy is Orphan' });
        continue;
      }
      if (type === 'prune' && isKind(ref, BUNDLE_DEPLOYMENT) && !visited.has(ref.name))
        await add(change.live as unknown as BundleDeployment);
      if (type === 'prune') removal.deleted.push(ref);
      if (type === 'keep') removal.kept.push({ ...ref, reason: change.reason });
      if (type === 'hook' && change.does === 'run') removal.hooks.push({ event: change.event, ...ref });
      if ('warning' in change && change.warning) removal.warnings.push(change.warning);
    }
  }

  await add(deployment);
  return removal;
}
