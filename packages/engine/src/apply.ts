import { CRD, NAMESPACE, describeRef, fieldAt, hasStatus, isKind, refOf, type KubeObject } from '@rukpak/kube';

import { RolloutError } from './errors.js';
import { takeOverFields } from './managed-fields.js';
import { FIELD_MANAGER, RECREATE_ANNOTATION, annotationOf, withMetadata } from './marks.js';
import type { Scope } from './scope.js';

const IMMUTABLE = /immutable|may not change|cannot change|updates to .* are forbidden|updates may not change/;

/** Fails with 409 if the object exists: no object is ever at version 1, and an absent one has no version to differ. */
export function createObject(scope: Scope, object: KubeObject): Promise<KubeObject> {
  return scope.client.apply(withMetadata(object, { resourceVersion: '1' }), { fieldManager: FIELD_MANAGER });
}

/** Fails with 409 if the object is no longer `live`. Undefined if it was deleted in order to be created again. */
export async function updateObject(
  scope: Scope,
  object: KubeObject,
  live: KubeObject,
): Promise<KubeObject | undefined> {
  const applyOver = ({ metadata: { resourceVersion } }: KubeObject): Promise<KubeObject> =>
    scope.client.apply(withMetadata(object, { resourceVersion }), { fieldManager: FIELD_MANAGER });
  try {
    return await applyOver(live);
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    const leftover = leftoverStrategy(object, live);
    if (leftover) {
      const patch = { metadata: { resourceVersion: live.metadata.resourceVersion }, spec: leftover };
      const patched = await scope.client.patch(refOf(live), patch, { fieldManager: FIELD_MANAGER });
      return applyOver(await takeOverFields(scope.client, patched, object));
    }
    if (!IMMUTABLE.test(error.message)) throw error;
    await deleteToRecreate(scope, object, live, error.message);
    return undefined;
  }
}

/** The server defaults a `rollingUpdate` block that nobody owns, so apply cannot drop it when the strategy changes. */
function leftoverStrategy(object: KubeObject, live: KubeObject): object | undefined {
  for (const field of ['strategy', 'updateStrategy']) {
    const type = fieldAt(object, 'spec', field, 'type');
    const leftover = fieldAt(live, 'spec', field, 'rollingUpdate') && !fieldAt(object, 'spec', field, 'rollingUpdate');
    if (leftover && (type === 'Recreate' || type === 'OnDelete')) return { [field]: { type, rollingUpdate: null } };
  }
  return undefined;
}

async function deleteToRecreate(scope: Scope, object: KubeObject, live: KubeObject, refusal: string): Promise<void> {
  const ref = refOf(object);
  const holdsData = isKind(ref, CRD) || isKind(ref, NAMESPACE) || ref.kind === 'PersistentVolumeClaim';
  // The live object's word counts too, or a rollback could not undo a replacement.
  const allowed = [object, live].some((version) => annotationOf(version, RECREATE_ANNOTATION) === 'true');
  if (holdsData || !allowed) {
    const remedy = holdsData
      ? `A ${ref.kind} is never replaced, because data would go with it: keep the old value`
      : `Keep the old value, or annotate the object with ${RECREATE_ANNOTATION}: "true" to have it replaced`;
    throw new RolloutError('invalid', `${describeRef(ref)}: ${refusal}. ${remedy}`);
  }
  // Validation comes before the name check, so "already exists" proves that the replacement is valid.
  await scope.client.create(object, { dryRun: true }).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
  await scope.client.delete(ref, { uid: live.metadata.uid });
}
