import { forEachObject, inPhases, kindDefinedBy, redact, summarize } from '@rukpak/engine';
import { CRD, groupKindOf, isKind, keyOf, refOf, type KubeObject, type ObjectRef } from '@rukpak/kube';
import { retentionPolicy, without } from '@rukpak/provisioner';

import type { Installation } from '../inspect/installation.js';
import { planRemoval } from '../inspect/removal-plan.js';
import type { Candidate } from './candidate.js';
import { comparable } from './comparable.js';
import { previewObject, type Preview } from './preview.js';

export interface Change extends ObjectRef {
  /** `keep`: the bundle drops it, but it is not pruned. */
  action: 'create' | 'update' | 'replace' | 'delete' | 'keep';
  reason?: string;
  /** As YAML, with a Secret's values masked. */
  before?: string;
  after?: string;
}

/** What installing the candidate would change, in the order of a rollout. Throws with all that the cluster refuses. */
export async function changesOf(installation: Installation, candidate: Candidate): Promise<Change[]> {
  const { deployment, history, scope, store } = installation;
  const applied = await applyChanges(installation, candidate);
  const dropped = without(await history.inventory(), [...candidate.objects, ...candidate.hooks].map(refOf));
  const { deleted, kept } = await planRemoval(scope, dropped, retentionPolicy(deployment, store.namespace));
  return [
    ...applied,
    ...deleted.flatMap((live) => changeOf(refOf(live), { before: live }) ?? []),
    ...kept.map(({ ref: { apiVersion, kind, namespace, name }, reason }): Change => ({
      action: 'keep',
      apiVersion,
      kind,
      namespace,
      name,
      reason,
    })),
  ];
}

async function applyChanges({ scope }: Installation, { objects, previous }: Candidate): Promise<Change[]> {
  const earlier = new Map(previous.map((object) => [keyOf(refOf(object)), object]));
  const changes = new Map<KubeObject, Change | undefined>();
  const redefined = new Set<string>();
  const problems: string[] = [];
  const phases = inPhases(objects);
  for (const phase of phases) {
    const errors = await forEachObject(phase, refOf, async (object) => {
      const ref = refOf(object);
      const situation = { previous: earlier.get(keyOf(ref)), redefined: redefined.has(groupKindOf(ref)) };
      changes.set(object, changeOf(ref, await previewObject(scope, object, situation)));
      if (isKind(ref, CRD) && changes.get(object)) redefined.add(kindDefinedBy(object));
    });
    problems.push(...errors.map(({ message }) => message));
  }
  if (problems.length > 0) throw new Error(redact(summarize(problems), objects));
  return phases.flat().flatMap((object) => changes.get(object) ?? []);
}

function changeOf(ref: ObjectRef, preview: Preview): Change | undefined {
  const { before, after } = comparable(preview);
  if (preview.replaced) return { action: 'replace', ...ref, before, after };
  if (before === after) return undefined;
  return { action: before === undefined ? 'create' : after === undefined ? 'delete' : 'update', ...ref, before, after };
}
