import { ownerLabels } from '@rukpak/api';
import {
  deletesItself,
  autoscaledPaths,
  checkCrdUpgrade,
  claim,
  getAtAnyVersion,
  ignoredPaths,
  manifestHash,
} from '@rukpak/engine';
import {
  FIELD_MANAGER,
  SHARED_ANNOTATION,
  updateObject,
  withLiveValues,
  withMetadata,
  type Scope,
} from '@rukpak/engine';
import { CRD, hasStatus, isKind, NoSuchKindError, refOf, type KubeClient, type KubeObject } from '@rukpak/kube';
import { LABELLING } from '@rukpak/provisioner';

import { Rehearsal } from './rehearsal.js';

const STRATEGIES = [
  ['spec', 'strategy'],
  ['spec', 'updateStrategy'],
];

export interface Preview {
  before?: KubeObject;
  after?: KubeObject;
  /** It would be deleted and created again. */
  replaced?: boolean;
}

export interface Situation {
  /** The running revision's manifest of the same object. */
  previous?: KubeObject;
  /** Its CRD changes in the same rollout, so the server's refusal today says nothing. */
  redefined: boolean;
}

/** What applying one manifest would do, by a server-side dry run. Throws what the provisioner would report. */
export async function previewObject(
  scope: Scope,
  manifest: KubeObject,
  { previous, redefined }: Situation,
): Promise<Preview> {
  const { client, owner } = scope;
  const live = await getAtAnyVersion(client, refOf(manifest));
  const unchanged = previous !== undefined && manifestHash(previous) === manifestHash(manifest);
  if (!live) {
    if (unchanged && deletesItself(manifest)) return {};
    // The manifest is shown, because the server's defaults would bury it.
    if (!redefined) await tryCreating(client, manifest);
    return { after: manifest };
  }
  if ((await claim(scope, manifest, live, previous !== undefined)) === 'borrow') return {};
  if (isKind(live, CRD)) {
    const { harms } = await checkCrdUpgrade(client, live, manifest);
    if (harms.length > 0) throw new Error(harms.join('\n'));
  }

  const usedByOthers =
    manifest.metadata.annotations?.[SHARED_ANNOTATION] && live.metadata.labels?.[LABELLING.ownerLabel] !== owner;
  const labelled = withMetadata(manifest, { labels: usedByOthers ? LABELLING.common : ownerLabels(owner) });
  const leftAlone = [...ignoredPaths(scope.ignore, manifest, previous), ...(await autoscaledPaths(client, manifest))];
  const byManifests = { before: previous ?? live, after: manifest };
  try {
    const after = await tryUpdating(scope, withLiveValues(labelled, live, leftAlone), live);
    return after ? { before: live, after } : { ...byManifests, replaced: true };
  } catch (error) {
    if (redefined) return byManifests;
    throw error;
  }
}

async function tryCreating(client: KubeClient, object: KubeObject): Promise<void> {
  try {
    await client.apply(object, { fieldManager: FIELD_MANAGER, dryRun: true });
  } catch (error) {
    if (!needsEarlierPhase(error)) throw error;
    if (!object.metadata.namespace) return;
    // The server validates only in a namespace that exists. Any other refusal would be that namespace's own.
    const elsewhere = { ...object, metadata: { ...object.metadata, namespace: 'default' } };
    await client.create(elsewhere, { dryRun: true }).catch((refusal: unknown) => {
      if (hasStatus(refusal, 422)) throw refusal;
    });
  }
}

/** Its kind, namespace, role or account may come with the same rollout. */
function needsEarlierPhase(error: unknown): boolean {
  if (error instanceof NoSuchKindError || hasStatus(error, 404)) return true;
  return hasStatus(error, 403) && /serviceaccount .* not found|no PriorityClass with name/.test(error.message);
}

/** Undefined if the object would be replaced. */
async function tryUpdating(scope: Scope, wanted: KubeObject, live: KubeObject): Promise<KubeObject | undefined> {
  const rehearsal = { ...scope, client: new Rehearsal(scope.client) };
  // Without a precondition, since a controller may be writing its status.
  const anyVersion = { ...live, metadata: { ...live.metadata, resourceVersion: undefined } };
  try {
    return await updateObject(rehearsal, wanted, anyVersion);
  } catch (error) {
    if (!(hasStatus(error, 422) && error.message.includes('trategy.rollingUpdate: '))) throw error;
    // The engine changes a strategy in two writes, and a dry run forgets the first.
    const after = await updateObject(rehearsal, withLiveValues(wanted, live, STRATEGIES), anyVersion);
    return after && withLiveValues(after, wanted, STRATEGIES);
  }
}
