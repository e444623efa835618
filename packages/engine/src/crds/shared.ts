// Releases that share a CRD may ship different versions of it, and nothing in a CRD says which is newer. So we go by what
// each version has that the other lacks.
import { fieldAt, isRecord, stringifyJson, type KubeObject } from '@rukpak/kube';

import type { Wanted } from '../changes.js';
import { manifestHash } from '../digest.js';
import { HASH_ANNOTATION, annotationOf, withMetadata } from '../marks.js';
import { droppedFields } from './pruned-fields.js';
import { schemaOf, versionsOf } from './versions.js';

/** On a manifest that a rollback has put in the place of the chart's own: the hash of that one. */
const SHIPPED_ANNOTATION = 'core.rukpak.io/shipped-hash';

export interface SharedCrdChoice {
  /** The live CRD stays as it is. */
  leaves: boolean;
  /** What another release may have brought, and the new manifest lacks. */
  lacks: string[];
}

/** Whether a release's manifest replaces a CRD that was installed as shared. `isOnlyOurs`: no other release has used it. */
export function chooseSharedCrd(
  { manifest, installed, previous }: Wanted,
  live: KubeObject,
  isOnlyOurs: boolean,
): SharedCrdChoice {
  if (manifestHash(manifest) === annotationOf(live, HASH_ANNOTATION)) return { leaves: installed, lacks: [] };
  const lacks = missingFrom(manifest, live);
  const adds = missingFrom(live, manifest).length > 0;
  // Unless the chart's CRD has changed, a write only ever adds. So two releases cannot undo each other's.
  if (installed || (previous && shippedHash(previous) === manifestHash(manifest)))
    return { leaves: !adds || lacks.length > 0, lacks: [] };
  return isOnlyOurs ? { leaves: false, lacks: [] } : { leaves: lacks.length > 0 && !adds, lacks };
}

/** Lets the next revision tell that its chart still ships `shipped`, although a rollback has kept another version. */
export function standingInFor(shipped: KubeObject, kept: KubeObject): KubeObject {
  return withMetadata(kept, { annotations: { [SHIPPED_ANNOTATION]: shippedHash(shipped) } });
}

/** Whether `previous` is this very manifest, even if a rollback has marked it as standing in for another. */
export function isSameManifest(previous: KubeObject, manifest: KubeObject): boolean {
  const isStandIn = annotationOf(previous, SHIPPED_ANNOTATION) !== undefined;
  return manifestHash(previous) === manifestHash(isStandIn ? standingInFor(previous, manifest) : manifest);
}

function shippedHash(manifest: KubeObject): string {
  return annotationOf(manifest, SHIPPED_ANNOTATION) ?? manifestHash(manifest);
}

/** The versions, fields and enum values of `other` that `crd` does not have. */
function missingFrom(crd: KubeObject, other: KubeObject): string[] {
  return versionsOf(other).flatMap((version) => {
    const name = String(version.name);
    const same = versionsOf(crd).find((candidate) => candidate.name === name);
    if (!same) return [`version ${name}`];
    const [theirs, ours] = [schemaOf(version), schemaOf(same)];
    const fields = droppedFields(theirs, ours).map((path) => path.join('.'));
    return [...fields, ...droppedValues(theirs, ours)].map((what) => `${what} in ${name}`);
  });
}

function droppedValues(before: unknown, after: unknown, path: string[] = []): string[] {
  if (!isRecord(before) || !isRecord(after)) return [];
  const [had, has] = [before.enum, after.enum].map((list) =>
    Array.isArray(list) ? list.map(stringifyJson) : undefined,
  );
  return [
    ...(had ?? []).filter((value) => has && !has.includes(value)).map((value) => `${path.join('.')}: ${value}`),
    ...droppedValues(before.items, after.items, path),
    ...Object.entries(isRecord(before.properties) ? before.properties : {}).flatMap(([name, member]) =>
      droppedValues(member, fieldAt(after, 'properties', name), [...path, name]),
    ),
  ];
}
