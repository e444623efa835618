import { NoSuchKindError, hasStatus, refOf, type KubeObject } from '@rukpak/kube';
import pLimit from 'p-limit';

import { FIELD_MANAGER, HASH_ANNOTATION, HOOK_RUN_ANNOTATION, annotationOf } from './marks.js';
import type { Removable } from './steps.js';
import type { Target } from './target.js';

/**
 * Looks through every kind for what the owner has written since then, for when its records are not to be trusted.
 * Labels alone prove nothing, because controllers and people copy them. Our field manager is never copied.
 */
export async function findWrittenObjects({ tracker, owner }: Target, since: string): Promise<Removable[]> {
  const { client, labelling, namespace } = tracker;
  const labelSelector = `${labelling.selector},${labelling.ownerLabel}=${owner.id}`;
  const kinds = [...(await client.discovery.refresh()).kinds.values()]
    .flatMap((versions) => versions.slice(0, 1))
    .filter(
      ({ verbs, namespaced }) => verbs.includes('list') && verbs.includes('delete') && (namespaced || !namespace),
    );
  const lists = await pLimit(8).map(kinds, (kind) =>
    client.list(kind, { namespace, labelSelector, metadataOnly: true }).catch((error: unknown) => {
      // A kind whose own server or webhook is down must not hold up all the others.
      if (error instanceof NoSuchKindError || hasStatus(error, 403, 404, 405, 429, 500, 503)) return [];
      throw error;
    }),
  );
  const sinceMs = Math.floor(Date.parse(since) / 1000) * 1000;
  const isOurWork = (object: KubeObject): boolean =>
    annotationOf(object, HASH_ANNOTATION) !== undefined &&
    (object.metadata.managedFields ?? []).some(
      ({ manager, time }) => manager === FIELD_MANAGER && !(Date.parse(time ?? '') < sinceMs),
    );
  return lists
    .flat()
    .filter(isOurWork)
    .map((object) => ({ ...refOf(object), ...(annotationOf(object, HOOK_RUN_ANNOTATION) && { hook: true }) }));
}
