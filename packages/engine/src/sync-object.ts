import { NAMESPACE, describeRef, hasStatus, isKind, refOf, type KubeObject } from '@rukpak/kube';

import { createObject, updateObject } from './apply.js';
import { isIntact } from './drift.js';
import { RolloutError } from './errors.js';
import { deletesItself } from './health.js';
import { autoscaledPaths, ignoredPaths, withLiveValues } from './ignored-fields.js';
import { latestOtherManager, needsTakeOver, takeOverFields } from './managed-fields.js';
import {
  ADOPTED_ANNOTATION,
  HASH_ANNOTATION,
  SHARED_ANNOTATION,
  annotationOf,
  manifestHash,
  withMetadata,
} from './marks.js';
import type { Observation } from './observation.js';
import { claim, ownerLabelOf } from './ownership.js';
import { waiting, type Scope, type Waiting } from './scope.js';
import type { Interest } from './tracker.js';

const ATTEMPTS = 5;
const FIGHT = { repairs: 10, withinMs: 60_000 };

export interface History {
  /** This very manifest has been applied before, so that any difference is drift. */
  installed: boolean;
  /** What the last good revision had for this object. */
  previous?: KubeObject;
  /** What the revision had that is being rolled back. */
  undone?: KubeObject;
}

/** `observation` is absent for a Job that has finished and expired. */
export type Synced = { state: 'synced'; observation?: Observation } | Waiting;

/** Makes one live object match its manifest, with no request at all when the watch shows that it does. */
export async function syncObject(scope: Scope, manifest: KubeObject, history: History): Promise<Synced> {
  const ref = refOf(manifest);
  const { interest, seen, synced } = await scope.tracker.look(scope.owner, ref);
  const known = seen && interest.intactAt === stateOf(scope, manifest, seen, interest);
  if (known && (history.installed || !interest.passedOver)) return { state: 'synced', observation: seen };

  // A new object is usually absent, and creating it is the atomic way to find out.
  const likelyAbsent = synced && !seen && !history.installed && !isKind(ref, NAMESPACE) && !isShared(manifest);
  let live = likelyAbsent ? undefined : await scope.client.get(ref);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    try {
      const step = { scope, manifest, history, interest };
      const result = live ? await syncExisting(step, live) : await syncAbsent(step);
      if (result) return result;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
    live = await scope.client.get(ref);
  }
  throw new RolloutError('passing', `${describeRef(ref)} keeps changing while it is applied`);
}

interface Step {
  scope: Scope;
  manifest: KubeObject;
  history: History;
  interest: Interest;
}

async function syncAbsent(step: Step): Promise<Synced> {
  const { scope, manifest, history, interest } = step;
  if (hasExpired(manifest, history, interest.last)) return { state: 'synced' };
  if (history.installed && isFighting(interest)) {
    throw new RolloutError(
      'passing',
      `${describeRef(refOf(manifest))} keeps being deleted, so its repair is slowed down: stop whatever deletes it, ` +
        'such as an owner reference in its manifest to an object that is gone',
    );
  }
  const created = await createObject(scope, marked(scope, manifest, { owned: true }));
  if (history.installed) interest.repairs?.push(Date.now());
  scope.onWrite(refOf(manifest), 'created');
  return intact(step, created);
}

async function syncExisting(step: Step, live: KubeObject): Promise<Synced | undefined> {
  const { scope, manifest, history, interest } = step;
  const ref = refOf(manifest);
  if (live.metadata.deletionTimestamp) return waiting(`the deletion of ${describeRef(ref)} to finish`, 2000);

  const decision = await claim(scope, manifest, live, history.installed || history.previous !== undefined);
  // Releases may ship different versions of a shared CRD. Repairing it would set them against each other.
  if (isShared(manifest) && history.installed) return intact(step, live, { passedOver: true });
  if (decision === 'borrow') return intact(step, live);

  const wanted = marked(scope, manifest, {
    // A shared CRD keeps an owner only while nobody else has used it.
    owned: !isShared(manifest) || ownerLabelOf(scope, live) === scope.owner,
    adopted: isKind(ref, NAMESPACE) && (decision === 'adopt' || annotationOf(live, ADOPTED_ANNOTATION) !== undefined),
  });
  const current = annotationOf(live, HASH_ANNOTATION) === manifestHash(manifest) && sameOwner(scope, wanted, live);
  const ignored = ignoredPaths(scope.ignore, manifest, current ? undefined : (history.undone ?? history.previous));
  if (current && ignored.length === 0 && isIntact(wanted, live)) return intact(step, live);

  const leftAlone = [...ignored, ...(await autoscaledPaths(scope.tracker.client, manifest))];
  const object = withLiveValues(wanted, live, leftAlone);
  interest.sensitive = leftAlone.length > 0;
  if (current && interest.sensitive && isIntact(object, live, { byValue: true })) return intact(step, live);
  if (history.installed && isFighting(interest)) {
    throw new RolloutError(
      'passing',
      `${describeRef(ref)} keeps being changed by "${latestOtherManager(live) ?? 'another manager'}", so its repair ` +
        'is slowed down: stop that manager, or list the field in spec.ignoreDifferences',
    );
  }

  const inherited = decision === 'adopt' || needsTakeOver(live);
  const updated = await updateObject(
    scope,
    object,
    inherited ? await takeOverFields(scope.client, live, manifest) : live,
  );
  if (!updated) return undefined;
  if (history.installed) interest.repairs?.push(Date.now());
  scope.onWrite(ref, 'updated');
  return intact(step, updated);
}

function intact({ scope, manifest, interest }: Step, live: KubeObject, { passedOver = false } = {}): Synced {
  const observation = scope.tracker.remember(live);
  interest.intactAt = stateOf(scope, manifest, observation, interest);
  interest.passedOver = passedOver;
  return { state: 'synced', observation };
}

/** Everything that the verdict "intact" rests on. */
function stateOf(scope: Scope, manifest: KubeObject, seen: Observation, { sensitive }: Interest): string {
  const live = sensitive ? `${seen.resourceVersion}${JSON.stringify(scope.ignore)}` : seen.fingerprint;
  return `${manifestHash(manifest)}${scope.adopt ? '+' : '-'}${live}`;
}

function marked(
  scope: Scope,
  manifest: KubeObject,
  { owned, adopted }: { owned: boolean; adopted?: boolean },
): KubeObject {
  const { common, ownerLabel } = scope.tracker.labelling;
  return withMetadata(manifest, {
    labels: { ...common, ...(owned && { [ownerLabel]: scope.owner }) },
    annotations: { [HASH_ANNOTATION]: manifestHash(manifest), ...(adopted && { [ADOPTED_ANNOTATION]: 'true' }) },
  });
}

function sameOwner(scope: Scope, a: KubeObject, b: KubeObject): boolean {
  return ownerLabelOf(scope, a) === ownerLabelOf(scope, b);
}

function isShared(manifest: KubeObject): boolean {
  return annotationOf(manifest, SHARED_ANNOTATION) !== undefined;
}

/** A Job that deletes itself has done its work when it is gone, unless we saw it go unfinished. */
function hasExpired(manifest: KubeObject, { installed, previous }: History, last?: Observation): boolean {
  if (!deletesItself(manifest)) return false;
  if (last?.hash === manifestHash(manifest)) return last.outcome !== undefined;
  return installed || (previous !== undefined && manifestHash(previous) === manifestHash(manifest));
}

function isFighting(interest: Interest): boolean {
  interest.repairs = (interest.repairs ?? []).filter((time) => time > Date.now() - FIGHT.withinMs);
  return interest.repairs.length >= FIGHT.repairs;
}
