import { isLifecycleHook, kindDefinedBy } from '@rukpak/engine';
import { prepare, prepareScoped } from '@rukpak/engine/internal';
import { CRD, groupKindOf, isKind, type KubeClient, type KubeObject } from '@rukpak/kube';

import { guessScopes } from './guess-scopes.js';
import type { BuildStep } from './request.js';

/** Puts the manifests in the form in which they are stored and applied. */
export const normalize: BuildStep = async (draft, { cluster }) => {
  const { sharedCrds = [], objects, hooks } = draft;
  const manifests = { ...draft, hooks: hooks.filter(isLifecycleHook) };
  const prepared = cluster
    ? await prepare(cluster.target.client, manifests)
    : prepareScoped(manifests, guessScopes([...sharedCrds, ...objects, ...hooks]));
  const assumedKinds =
    cluster && draft.mayBeUnserved && (await unservedKinds(cluster.target.client, prepared.objects, prepared.hooks));
  const warnings = [...draft.warnings, ...prepared.warnings];
  return { ...draft, ...prepared, sharedCrds: undefined, assumedKinds, warnings };
};

/** Those that no CRD among the objects defines either. */
async function unservedKinds(
  client: KubeClient,
  objects: KubeObject[],
  hooks: KubeObject[],
): Promise<string[] | undefined> {
  const all = [...objects, ...hooks];
  const { kinds } = await client.discovery.served();
  const defined = new Set(all.filter((object) => isKind(object, CRD)).map(kindDefinedBy));
  const unserved = [...new Set(all.map(groupKindOf))].filter((kind) => !kinds.has(kind) && !defined.has(kind));
  return unserved.length > 0 ? unserved : undefined;
}
