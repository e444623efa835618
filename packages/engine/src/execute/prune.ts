import { describeRef, type KubeObject, type ObjectRef } from '@rukpak/kube';

import type { Prune } from '../changes.js';
import { reasonToKeep } from '../retention.js';
import type { Target } from '../target.js';
import { waiting, type Waiting } from '../waiting.js';
import type { ChangeResult } from './result.js';

export async function prune(target: Target, change: Prune): Promise<ChangeResult> {
  const { ref, live, policy } = change;
  const unchanged = { state: 'unchanged', ref } as const;
  if (live.metadata.deletionTimestamp) return { now: (await deleteObject(target, ref, live)) ?? unchanged };
  // No precondition can say "if it is still empty", so a Namespace or CRD is looked into again at the last moment.
  const reason = await reasonToKeep(target.client, live, policy);
  if (reason) return { made: { type: 'keep', ref, reason }, now: unchanged };
  return { made: change, now: (await deleteObject(target, ref, live)) ?? unchanged };
}

/** Says what to wait for if the object lingers. */
export async function deleteObject(
  { client, tracker, owner }: Target,
  ref: ObjectRef,
  live: KubeObject,
): Promise<Waiting | undefined> {
  const { uid, deletionTimestamp } = live.metadata;
  if (!deletionTimestamp && (await client.delete(ref, { uid })) !== 'terminating') return undefined;
  // Subscribed before the second look, so that the deletion cannot slip between the two.
  await tracker.look(owner.id, ref);
  const lingering = await client.get(ref, { metadataOnly: true });
  if (!lingering || lingering.metadata.uid !== uid) return undefined;
  const { finalizers = [] } = lingering.metadata;
  return waiting(
    `${describeRef(ref)} to be deleted${finalizers.length > 0 ? ` (finalizers: ${finalizers.join(', ')})` : ''}`,
  );
}
