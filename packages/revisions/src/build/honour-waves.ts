import { withMetadata, type HookEvent } from '@rukpak/engine';
import { ARGO_HOOK, SYNC_HOOK_ANNOTATION, shortDigest, wordsOf } from '@rukpak/engine/internal';
import { Failure, describeRef, refOf, type KubeObject } from '@rukpak/kube';
import { hasStandInName } from '@rukpak/kube/internal';
import { nextNumber } from '@rukpak/lifecycle';

import { mayComeLater } from '../waves/assumed-kinds.js';
import { syncEventsOf } from '../waves/roles.js';
import { unhonouredWarnings, wavesOffWarnings } from '../waves/unhonoured.js';
import { usesWaves } from '../waves/uses-waves.js';
import type { BuildRequest, BuildStep, Draft } from './request.js';

// A Job's name is also the value of a label, and so has at most 63 characters.
const [PREFIX_LENGTH, SUFFIX_LENGTH] = [57, 6];

/** Under `syncWaves`, takes Argo CD's hooks from among the objects, and leaves out what it would leave out. */
export const honourWaves: BuildStep = (draft, request) => {
  if (!usesWaves(request.spec, request.bundleClass)) return withoutWaves(draft, request);
  const warnings = [...draft.warnings, ...unhonouredWarnings([...draft.objects, ...draft.hooks])];
  const [objects, hooks, skipped]: [KubeObject[], KubeObject[], KubeObject[]] = [[], [], []];
  const origins = new Map(draft.origins);
  const chartHooks = new Set(draft.hooks);

  for (const object of [...draft.objects, ...draft.hooks]) {
    const events = syncEventsOf(object, chartHooks.has(object));
    if (!events) (chartHooks.has(object) ? hooks : objects).push(object);
    else if (events.length === 0) skipped.push(object);
    for (const hook of events?.length ? asHooks(object, events, request) : []) {
      hooks.push(hook);
      const origin = origins.get(object);
      if (origin) origins.set(hook, origin);
    }
  }
  for (const object of skipped.filter((left) => wordsOf(left, ARGO_HOOK).length === 0))
    warnings.push(`${describeRef(refOf(object))} is left out: Argo CD does not run this kind of Helm hook either`);
  const mayBeUnserved = mayComeLater(objects, hooks);
  return { ...draft, objects, hooks, skipped, origins, warnings, mayBeUnserved, syncWaves: true };
};

function withoutWaves(draft: Draft, { spec }: BuildRequest): Draft {
  const nameless = [...draft.objects, ...draft.hooks].find(hasStandInName);
  if (nameless) {
    const subject = draft.origins?.get(nameless) ?? `${nameless.kind} ${nameless.metadata.generateName}`;
    const remedy = 'give it a name, or set spec.syncWaves to run it as a hook';
    throw new Failure(
      'InvalidInput',
      `${subject}: the object has no "metadata.name": "generateName" cannot be applied, so ${remedy}`,
    );
  }
  const warnings = spec.syncWaves === undefined ? wavesOffWarnings(draft.objects) : [];
  return { ...draft, warnings: [...draft.warnings, ...warnings] };
}

/** A hook with a `generateName` is a new object for each revision and event, so that the last one's logs stay. */
function asHooks(object: KubeObject, events: readonly HookEvent[], { name, cluster }: BuildRequest): KubeObject[] {
  const at = (...due: HookEvent[]): KubeObject =>
    withMetadata(object, { annotations: { [SYNC_HOOK_ANNOTATION]: due.join(',') } });
  if (!hasStandInName(object)) return [at(...events)];

  const revision = cluster ? nextNumber(cluster.history.ledger) : 1;
  return events.map((event) => {
    const digest = Buffer.from(shortDigest([name, object.metadata.name, revision, event]), 'base64url').toString('hex');
    const hook = at(event);
    const generated = `${object.metadata.generateName?.slice(0, PREFIX_LENGTH)}${digest.slice(0, SUFFIX_LENGTH)}`;
    return { ...hook, metadata: { ...hook.metadata, name: generated } };
  });
}
