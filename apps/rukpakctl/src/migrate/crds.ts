import { customResourceDefinitions } from '@rukpak/api';
import { fieldAt, recordsAt, refOf, type KubeObject } from '@rukpak/kube';

import type { Migration, Step } from './plan.js';

// The CRDs are in deploy/base too. Under another name, a later `kubectl apply --server-side` would conflict with us.
const FIELD_MANAGER = 'kubectl';

/** Replaces the schema of RukPak's CRD for this kind. The CRD itself stays: its resources would go with it. */
export async function planCrdUpdate({ client }: Migration, kind: string): Promise<Step[]> {
  const crd = customResourceDefinitions().find((each) => fieldAt(each, 'spec', 'names', 'kind') === kind) as KubeObject;
  const { name } = crd.metadata;
  const live = await client.get(refOf(crd));
  if (!live) throw new Error(`CRD ${name} does not exist, so there is no RukPak to migrate: check --context`);
  const versions = recordsAt(live, 'spec', 'versions');
  const other = versions.find((version) => version.name !== 'v1alpha1');
  if (other) {
    throw new Error(
      `CRD ${name} has version ${String(other.name)}: only RukPak v0.16 or earlier, with v1alpha1, can be migrated`,
    );
  }
  // RukPak's never had these. One that does is ours, and may be newer than this command.
  if (versions.every(({ selectableFields }) => selectableFields)) return [];
  return [{ description: `update CRD ${name}`, run: () => client.apply(crd, { fieldManager: FIELD_MANAGER }) }];
}
