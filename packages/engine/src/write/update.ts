import { isDeepStrictEqual } from 'node:util';

import { ApiError, fieldAt, refOf, type KubeClient, type KubeObject } from '@rukpak/kube';

import { isRefusal } from '../errors.js';
import { overlay, type Update } from '../fields/overlay.js';
import { withoutPaths, type Path } from '../fields/paths.js';
import { FIELD_MANAGER, withMetadata } from '../marks.js';
import { isBuiltIn } from '../served-kinds.js';
import { aliasesIn, findObstacles } from './obstacles.js';

const PATCHED_METADATA = ['labels', 'annotations', 'finalizers', 'ownerReferences'];

export interface UpdateOptions {
  /** Has no precondition, since a controller may be writing the object's status. */
  dryRun?: boolean;
  /** `live` has other `managedFields` than the server's, which only a patch can send. */
  asPatch?: boolean;
}

/**
 * Leaves every declared or formerly declared field as a fresh create would. That is one server-side apply where it
 * suffices, and otherwise a patch to the whole merged object. Fails with 409 if the object is no longer `live`.
 */
export async function updateObject(
  client: KubeClient,
  update: Update,
  { dryRun = false, asPatch = false }: UpdateOptions = {},
): Promise<KubeObject> {
  const { object, live } = update;
  const { resourceVersion, uid } = live.metadata;
  const laid = overlay(update);
  const apply = (precondition: object): Promise<KubeObject> =>
    client.apply(withMetadata(object, dryRun ? {} : precondition), { fieldManager: FIELD_MANAGER, dryRun });
  const rehearse = (omitted: readonly Path[]): Promise<KubeObject | ApiError> =>
    orRefusal(patchTo(client, live, withoutPaths(laid.merged, omitted), true));

  const aliases = await aliasesIn(laid, live, rehearse);
  const mayApply = !asPatch && !laid.needsPatch && aliases.length === 0;
  const applied = mayApply ? await orRefusal(apply({ resourceVersion })) : undefined;
  if (applied && !(applied instanceof ApiError)) return applied;

  const { omitted, result } = await findObstacles(laid, aliases, rehearse);
  if (result instanceof ApiError) throw applied ?? withoutQuotedPatch(result);
  if (dryRun) return result;
  const patched = await patchTo(client, live, withoutPaths(laid.merged, omitted), false);
  // This changes no value. It makes the declared fields ours again, unless apply cannot take this manifest at all.
  const owned = await orRefusal(apply({ uid }));
  return owned instanceof ApiError ? patched : owned;
}

function orRefusal(write: Promise<KubeObject>): Promise<KubeObject | ApiError> {
  return write.catch((error: unknown) => {
    if (isRefusal(error)) return error;
    throw error;
  });
}

/** A patch, because an account that may apply need not be allowed to replace. */
function patchTo(client: KubeClient, live: KubeObject, wanted: KubeObject, dryRun: boolean): Promise<KubeObject> {
  const fields = Object.keys({ ...live, ...wanted }).filter((name) => name !== 'metadata');
  const changes = [...fields.map((name) => [name]), ...PATCHED_METADATA.map((name) => ['metadata', name])]
    .filter((path) => !isDeepStrictEqual(fieldAt(live, ...path), fieldAt(wanted, ...path)))
    .map((path) => {
      const value = fieldAt(wanted, ...path);
      const pointer = path.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
      return { op: value === undefined ? 'remove' : 'add', path: pointer, value };
    });
  const { managedFields = [], resourceVersion } = live.metadata;
  // The server converts the object to the version of each entry, and fails if that lacks one of its fields.
  const entries = managedFields.map((entry) => (isBuiltIn(live) ? entry : { ...entry, apiVersion: live.apiVersion }));
  const patch = [
    ...changes,
    { op: 'add', path: '/metadata/managedFields', value: entries },
    ...(dryRun ? [] : [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }]),
  ];
  return client.patch(refOf(live), patch, { type: 'json', fieldManager: FIELD_MANAGER, strict: true, dryRun });
}

/** The refusal of a patch that cannot be decoded quotes the whole object, a Secret's data too. */
function withoutQuotedPatch({ status, reason, message }: ApiError): ApiError {
  return new ApiError(status, reason, message.replace(/^.*?patch: Invalid value: .*[}\]]"?: /s, ''));
}
