import {
  NoSuchKindError,
  describeRef,
  groupKindOf,
  groupOf,
  hasStatus,
  type KubeClient,
  type KubeObject,
  type ObjectRef,
} from '@rukpak/kube';

import { requireCompleteDiscovery } from './discovery-lag.js';
import { combine, forEachObject } from './errors.js';
import { holderOf } from './ownership.js';
import { inPhases } from './phases.js';
import { reasonToKeep, type RetentionPolicy } from './retention.js';
import { allOf } from './rollout.js';
import { waiting, type Scope, type Waiting } from './scope.js';
import { isBuiltIn } from './served-kinds.js';

export interface Kept {
  ref: ObjectRef;
  reason: string;
}

export interface Removable extends ObjectRef {
  /** Taken over from another tool, so it never had our labels. */
  unlabelled?: boolean;
}

export type Removal = { state: 'removed'; kept: Kept[] } | Waiting;

/**
 * Deletes those of the objects that are still ours, last phase first. Each phase is gone before the next is touched,
 * so an operator outlives the custom resources that wait for it.
 */
export async function removeObjects(
  scope: Scope,
  refs: readonly Removable[],
  policy: RetentionPolicy,
): Promise<Removal> {
  const kept: Kept[] = [];
  for (const phase of inPhases(refs).reverse()) {
    const waits: Waiting[] = [];
    const errors = await forEachObject(
      phase,
      (ref) => ref,
      async (recorded) => {
        const live = await findOwned(scope, recorded);
        if (!live) return;
        const ref = { ...recorded, apiVersion: live.apiVersion };
        if (!live.metadata.deletionTimestamp) {
          const reason = await reasonToKeep(scope.client, live, policy);
          if (reason) return void kept.push({ ref, reason });
        }
        const wait = await deleteObject(scope, ref, live);
        if (wait) waits.push(wait);
      },
    );
    if (errors.length > 0) throw combine(errors);
    if (waits.length > 0) return allOf(waits);
  }
  return { state: 'removed', kept };
}

/** Says what to wait for if the object lingers. */
export async function deleteObject(scope: Scope, ref: ObjectRef, live: KubeObject): Promise<Waiting | undefined> {
  const { uid, deletionTimestamp } = live.metadata;
  if (!deletionTimestamp && (await scope.client.delete(ref, { uid })) !== 'terminating') return undefined;
  // Subscribed before the second look, so that the deletion cannot slip between the two.
  await scope.tracker.look(scope.owner, ref);
  const lingering = await scope.client.get(ref, { metadataOnly: true });
  if (!lingering || lingering.metadata.uid !== uid) return undefined;
  const { finalizers = [] } = lingering.metadata;
  return waiting(
    `${describeRef(ref)} to be deleted${finalizers.length > 0 ? ` (finalizers: ${finalizers.join(', ')})` : ''}`,
  );
}

async function findOwned(scope: Scope, ref: Removable): Promise<KubeObject | undefined> {
  const live = await getAtAnyVersion(scope.client, ref).catch((error: unknown) => {
    // An account that may not even read the object never got to create it, unless the watch says otherwise.
    if (!hasStatus(error, 403) || !scope.client.impersonating) throw error;
    return scope.tracker.look(scope.owner, ref).then(({ seen, synced }) => {
      if (!synced || seen?.owner === scope.owner) throw error;
      return undefined;
    });
  });
  const holder = live && (await holderOf(scope, live, true));
  return holder === 'us' || (holder === 'nobody' && ref.unlabelled) ? live : undefined;
}

/** An old inventory may name a version, or a whole kind, that is no longer served. */
export async function getAtAnyVersion(client: KubeClient, ref: ObjectRef): Promise<KubeObject | undefined> {
  const versions = async (): Promise<string[]> =>
    ((await client.discovery.served()).kinds.get(groupKindOf(ref)) ?? []).map(({ apiVersion }) => apiVersion);
  try {
    const live = await client.get(ref);
    if (live || isBuiltIn(ref)) return live;
    // A version that has just been withdrawn answers 404 too.
    await client.discovery.refresh();
  } catch (error) {
    if (!(error instanceof NoSuchKindError)) throw error;
  }
  const served = await versions();
  if (served.length === 0 && !isBuiltIn(ref))
    await requireCompleteDiscovery(client, await client.discovery.served(), groupOf(ref.apiVersion));
  return served[0] && !served.includes(ref.apiVersion) ? client.get({ ...ref, apiVersion: served[0] }) : undefined;
}
