import { OWNER_NAME_LABEL, ownerLabels, type BundleDeployment } from '@rukpak/api';
import { FIELD_MANAGER, HASH_ANNOTATION, manifestHash, takeOverManagers } from '@rukpak/engine';
import { mapObjects } from '@rukpak/engine/internal';
import { combineFailures, hasStatus, refOf, type KubeClient, type KubeObject, type ObjectRef } from '@rukpak/kube';

import { OWNER_ANNOTATIONS, isOwnedBy, type Installed } from './release.js';

// RukPak wrote under the names of its binaries. Other managers' fields stay theirs, and so outlast every upgrade.
const MANAGERS = ['core', 'helm', 'plain', FIELD_MANAGER];
const ATTEMPTS = 10;

interface Target {
  ref: ObjectRef;
  /** For an object of the running release. */
  manifest?: KubeObject;
}

export function targetsOf({ running, strays }: Installed): Target[] {
  const { objects = [], hooks = [] } = running?.revision ?? {};
  return [
    ...objects.map((manifest) => ({ ref: refOf(manifest), manifest })),
    ...[...hooks.map(refOf), ...strays].map((ref) => ({ ref })),
  ];
}

/** Changes metadata only, so no workload notices. */
export async function takeOverObjects(
  client: KubeClient,
  deployment: BundleDeployment,
  installed: Installed,
): Promise<void> {
  const takeOver = async (target: Target): Promise<void> => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await takeOverObject(client, deployment, target, installed.undisturbed);
      } catch (error) {
        // Its controller wrote a status meanwhile, or somebody deleted it.
        if (!hasStatus(error, 404, 409) || attempt === ATTEMPTS) throw error;
      }
    }
  };
  const { failures } = await mapObjects(targetsOf(installed), ({ ref }) => ref, takeOver);
  if (failures.length > 0) throw combineFailures(failures);
}

async function takeOverObject(
  client: KubeClient,
  deployment: BundleDeployment,
  { ref, manifest }: Target,
  undisturbed: boolean,
): Promise<void> {
  const live = await client.get(ref, { metadataOnly: true });
  if (!live) return;
  const { name } = deployment.metadata;
  const { labels = {}, annotations = {}, ownerReferences = [], resourceVersion } = live.metadata;
  const others = ownerReferences.filter((reference) => !isOwnedBy(deployment, reference));
  const isReferenced = others.length < ownerReferences.length;
  const owner = labels[OWNER_NAME_LABEL];
  // RukPak did not label hooks. Without a label, the next upgrade could not replace them.
  const isOurs = owner ? owner === name : Boolean(manifest || isReferenced || annotations['helm.sh/hook']);
  if (!isOurs && !isReferenced) return;

  // The hash tells the provisioner that this manifest is applied, so it writes nothing unless a field has drifted.
  const hash = annotations[HASH_ANNOTATION] ?? (manifest && undisturbed ? manifestHash(manifest) : undefined);
  const marks = {
    labels: ownerLabels(name),
    annotations: { ...Object.fromEntries(OWNER_ANNOTATIONS.map((key) => [key, null])), [HASH_ANNOTATION]: hash },
  };
  const metadata = { resourceVersion, ownerReferences: others.length > 0 ? others : null, ...(isOurs && marks) };
  const patched = await client.patch(ref, { metadata }, { fieldManager: FIELD_MANAGER });
  if (isOurs) await takeOverManagers(client, patched, ({ manager = '' }) => MANAGERS.includes(manager));
}
