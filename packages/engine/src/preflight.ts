import {
  CRD,
  Failure,
  NoSuchKindError,
  combineFailures,
  describeRef,
  groupKindOf,
  isKind,
  keyOf,
  refOf,
  summarize,
  type KubeObject,
} from '@rukpak/kube';

import type { Wanted } from './changes.js';
import { checkCrdUpgrade, type Foresee } from './crds/safety.js';
import { chooseSharedCrd } from './crds/shared.js';
import { manifestHash } from './digest.js';
import { overlay } from './fields/overlay.js';
import { isKnownIntact } from './intact.js';
import { mapObjects } from './map-objects.js';
import { HOOK_RUN_ANNOTATION, RESOURCE_POLICY_ANNOTATION, annotationOf, isShared } from './marks.js';
import { claimOn, ownerLabelOf } from './ownership.js';
import type { Target } from './target.js';

export interface PreflightOptions {
  /** Keys of the objects that are ours already. */
  inventory: ReadonlySet<string>;
  /** Asks the server about objects that the watch does not show. Without it, an unowned one is found when applied. */
  thorough: boolean;
  /** The objects of the revision that runs. Only its shared CRDs are looked at. */
  previous?: readonly KubeObject[];
}

export interface Preflight {
  /** Keys of objects that exist but are not in the inventory. Undoing the rollout must not delete them. */
  inherited: string[];
  warnings: string[];
}

/** Finds conflicts and unsafe CRD changes without writing. */
export async function preflight(
  target: Target,
  objects: readonly KubeObject[],
  options: PreflightOptions,
): Promise<Preflight> {
  const result: Preflight = { inherited: [], warnings: [] };
  const foresee = foreseeing(target, objects, options.inventory);
  const { failures } = await mapObjects(objects, refOf, async (object) => {
    const ref = refOf(object);
    // A kind that this rollout defines has no objects yet.
    if (!(await target.client.discovery.served()).kinds.has(groupKindOf(ref))) return;
    const known = options.inventory.has(keyOf(ref));
    const { interest, seen, synced } = await target.tracker.look(target.owner.id, ref);
    const isCrd = isKind(ref, CRD);
    if (seen?.owner === target.owner.id && known && (!isCrd || seen.hash === manifestHash(object))) return;
    // A chart's CRDs are created before its render, and so before any inventory lists them.
    const isNewCrd = isCrd && !known && seen?.owner === target.owner.id;
    if (isNewCrd && isKnownIntact(target, { manifest: object, installed: false }, seen, interest))
      return void result.inherited.push(keyOf(ref));
    if (!seen && synced && !options.thorough && !isCrd) return;

    const live = await target.client.get(ref).catch((error: unknown) => {
      if (error instanceof NoSuchKindError) return undefined;
      throw error;
    });
    if (!live || live.metadata.deletionTimestamp) return;
    const claim = await claimOn(target, object, live, known);
    if (claim instanceof Failure) throw claim;
    if (!known) result.inherited.push(keyOf(ref));
    if (!isCrd) return;
    if (claim === 'borrow') {
      const remedy = ownerLabelOf(target, live) ? '' : ': set spec.adopt to upgrade it with the chart';
      return void result.warnings.push(`${describeRef(ref)} belongs to somebody else, and is left as it is${remedy}`);
    }
    const previous = options.previous?.find((other) => keyOf(refOf(other)) === keyOf(ref));
    result.warnings.push(...(await checkCrd(target, { manifest: object, installed: false, previous }, live, foresee)));
  });
  if (failures.length > 0) throw combineFailures(failures);
  return result;
}

/** Gives the warnings, and throws if the change would do harm. */
async function checkCrd(target: Target, wanted: Wanted, live: KubeObject, foresee: Foresee): Promise<string[]> {
  const { leaves, lacks } =
    isShared(wanted.manifest) && isShared(live)
      ? chooseSharedCrd(wanted, live, ownerLabelOf(target, live) === target.owner.id)
      : { leaves: false, lacks: [] };
  const sharing = `${describeRef(refOf(live))} may be shared with other releases, and has what this chart's version lacks: ${summarize(lacks, ', ')}`;
  const ifLacking = (outcome: string): string[] => (lacks.length > 0 ? [`${sharing}. ${outcome}`] : []);
  if (leaves) return ifLacking('It is left as it is: if no release needs that, apply this version with kubectl');

  const { harms, warnings } = await checkCrdUpgrade(target.client, live, wanted.manifest, foresee);
  if (harms.length === 0) return [...warnings, ...ifLacking('It is replaced, so bring those releases to this version')];
  throw new Failure('Blocked', [...ifLacking('Use the version of the chart that they run'), ...harms].join('\n'));
}

function foreseeing(target: Target, objects: readonly KubeObject[], inventory: ReadonlySet<string>): Foresee {
  const manifests = new Map(objects.map((object) => [keyOf(refOf(object)), object]));
  return (live) => {
    const key = keyOf(refOf(live));
    const object = manifests.get(key);
    if (!inventory.has(key) || ownerLabelOf(target, live) !== target.owner.id) return live;
    if (!object)
      return annotationOf(live, RESOURCE_POLICY_ANNOTATION) || annotationOf(live, HOOK_RUN_ANNOTATION)
        ? live
        : undefined;
    return object.apiVersion === live.apiVersion ? overlay({ object, live }).merged : undefined;
  };
}
