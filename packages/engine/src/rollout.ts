import {
  CRD,
  NAMESPACE,
  NoSuchKindError,
  describeRef,
  groupKindOf,
  hasStatus,
  isKind,
  keyOf,
  refOf,
  type KubeObject,
} from '@rukpak/kube';

import { combine, explain, forEachObject, summarize, type RolloutError } from './errors.js';
import { deletesItself, describeAilment, type Ailment } from './health.js';
import { FIELD_MANAGER, manifestHash } from './marks.js';
import { inPhases } from './phases.js';
import { waiting, type Scope, type Waiting } from './scope.js';
import { kindDefinedBy } from './served-kinds.js';
import { syncObject } from './sync-object.js';

export interface RolloutOptions {
  /** The objects have all been applied before: this is a repair. */
  installed: boolean;
  /** The objects of the last good revision. */
  previous?: readonly KubeObject[];
  /** For a rollback, the objects of the revision that failed. */
  undoes?: readonly KubeObject[];
}

/** `unhealthy` has a line for each object that is. */
export type Rollout = { state: 'applied'; unhealthy: string[] } | Waiting;

/** Makes the cluster match the objects, phase by phase. It writes only where they differ. */
export async function rollOut(scope: Scope, objects: readonly KubeObject[], options: RolloutOptions): Promise<Rollout> {
  const [previous, undone] = [byKey(options.previous), byKey(options.undoes)];
  const definedHere = new Set(objects.filter((object) => isKind(object, CRD)).map(kindDefinedBy));
  const errors: RolloutError[] = [];
  const waits: Waiting[] = [];
  const unhealthy: string[] = [];

  const sync = async (object: KubeObject): Promise<void> => {
    const ref = refOf(object);
    const history = {
      installed: options.installed,
      previous: previous.get(keyOf(ref)),
      undone: undone.get(keyOf(ref)),
    };
    const result = await syncObject(scope, object, history).catch((error: unknown) => {
      // Discovery learns of a kind a moment after its CRD is established, and no event tells when.
      if (!(error instanceof NoSuchKindError && definedHere.has(groupKindOf(ref)))) throw error;
      return waiting(`the API server to serve ${ref.kind}`, 200);
    });
    if (result.state === 'waiting') return void waits.push(result);
    const ailment = result.observation?.ailment;
    if (ailment) unhealthy.push(describeAilment(ref, ailment));
    if (ailment && isKind(ref, CRD)) waits.push(waiting(`${describeRef(ref)} to be established (${ailment.detail})`));
  };

  for (const phase of inPhases(objects)) {
    errors.push(...(await forEachObject(phase, refOf, sync)));
    // A repair or rollback does all it can. So does a rollout that a broken webhook obstructs: a later phase may mend it.
    const obstructed = waits.length > 0 || errors.some(({ reason }) => reason !== 'webhook');
    if (obstructed && !options.installed && !options.undoes) break;
  }
  if (errors.length > 0) throw combine(errors);
  return waits.length > 0 ? allOf(waits) : { state: 'applied', unhealthy: unhealthy.sort() };
}

function byKey(objects: readonly KubeObject[] = []): Map<string, KubeObject> {
  return new Map(objects.map((object) => [keyOf(refOf(object)), object]));
}

/** Judges health without touching anything. */
export async function assessHealth(scope: Scope, objects: readonly KubeObject[]): Promise<string[]> {
  const unhealthy: string[] = [];
  const errors = await forEachObject(objects, refOf, async (object) => {
    const ref = refOf(object);
    const { seen } = await scope.tracker.look(scope.owner, ref);
    const live = seen ? undefined : await scope.client.get(ref);
    const observation = seen ?? (live && scope.tracker.remember(live));
    const absent: Ailment | undefined = deletesItself(object)
      ? undefined
      : { state: 'NotFound', detail: 'it does not exist' };
    const ailment = observation ? observation.ailment : absent;
    if (ailment) unhealthy.push(describeAilment(ref, ailment));
  });
  return [...unhealthy, ...errors.map(({ message }) => message)].sort();
}

/** Whether the live object was last applied from this manifest. */
export async function isApplied(scope: Scope, manifest: KubeObject): Promise<boolean> {
  const live = await scope.client.get(refOf(manifest));
  return live !== undefined && scope.tracker.remember(live).hash === manifestHash(manifest);
}

/** Creates a missing namespace. Unless it is among the objects it gets no owner, and so is never deleted. */
export async function ensureNamespace(scope: Scope, name: string, objects: readonly KubeObject[]): Promise<void> {
  const ref = { ...NAMESPACE, name };
  try {
    if (await scope.client.get(ref, { metadataOnly: true })) return;
  } catch (error) {
    // An account confined to its namespace may not be allowed to see it.
    if (hasStatus(error, 403)) return;
    throw error;
  }
  const declared = objects.find((object) => isKind(object, NAMESPACE) && object.metadata.name === name);
  try {
    if (declared) await syncObject(scope, declared, { installed: false });
    else await scope.client.create({ ...NAMESPACE, metadata: { name } }, { fieldManager: FIELD_MANAGER });
  } catch (error) {
    if (!hasStatus(error, 409)) throw explain(ref, error);
  }
}

export function allOf(waits: Waiting[]): Waiting {
  const subjects = [...new Set(waits.map(({ waitingFor }) => waitingFor))].sort();
  return waiting(summarize(subjects, ', '), Math.min(...waits.map(({ retryInMs }) => retryInMs)));
}
