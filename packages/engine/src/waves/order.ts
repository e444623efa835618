import { CRD, NAMESPACE, groupKindOf, isKind, type KubeObject } from '@rukpak/kube';

import { hooksFor, type SyncPhase } from '../hooks.js';
import { kindDefinedBy } from '../served-kinds.js';
import { waveOf } from './annotations.js';

/** What is written together, and must be healthy before anything later is written. */
export interface Wave {
  phase: SyncPhase;
  number: number;
  objects: KubeObject[];
  hooks: KubeObject[];
}

/** In the order of a sync. Ordinary objects are in the phase `Sync`, so `phases` must hold that one if there are any. */
export function inWaves(
  objects: readonly KubeObject[],
  hooks: readonly KubeObject[],
  phases: readonly SyncPhase[],
): Wave[] {
  const waves = new Map<string, Wave>();
  const waveFor = (phase: SyncPhase, member: KubeObject): Wave => {
    const number = waveOf(member);
    const wave = waves.get(`${phase}/${number}`) ?? { phase, number, objects: [], hooks: [] };
    waves.set(`${phase}/${number}`, wave);
    return wave;
  };
  for (const phase of phases) for (const hook of hooksFor(hooks, phase)) waveFor(phase, hook).hooks.push(hook);
  for (const object of objects) waveFor('Sync', object).objects.push(object);

  const sorted = [...waves.values()].sort(
    (a, b) => phases.indexOf(a.phase) - phases.indexOf(b.phase) || a.number - b.number,
  );
  return withDefinitionsAhead(sorted).filter((wave) => wave.objects.length + wave.hooks.length > 0);
}

export function describeWave({ phase, number }: Wave): string {
  return phase === 'Sync' ? `wave ${number}` : `${phase} wave ${number}`;
}

/** Moves each Namespace and CRD to the first wave that needs it. */
function withDefinitionsAhead(waves: readonly Wave[]): Wave[] {
  const firstNeed = new Map<string, number>();
  for (const [index, { objects, hooks }] of [...waves.entries()].reverse()) {
    for (const member of [...objects, ...hooks]) {
      firstNeed.set(`kind ${groupKindOf(member)}`, index);
      if (member.metadata.namespace) firstNeed.set(`namespace ${member.metadata.namespace}`, index);
    }
  }
  const neededAt = (object: KubeObject): number | undefined => {
    if (isKind(object, NAMESPACE)) return firstNeed.get(`namespace ${object.metadata.name}`);
    return isKind(object, CRD) ? firstNeed.get(`kind ${kindDefinedBy(object)}`) : undefined;
  };

  const moved = waves.map((wave): Wave => ({ ...wave, objects: [] }));
  for (const [index, { objects }] of waves.entries())
    for (const object of objects) moved[Math.min(neededAt(object) ?? index, index)]?.objects.push(object);
  return moved;
}
