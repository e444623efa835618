import { refOf } from '@rukpak/kube';

import { inPhases } from '../phases.js';
import type { AwaitCrdsStep, CreateSharedCrdsStep } from '../steps.js';
import type { Target } from '../target.js';
import { untilInEffect } from './interceptors.js';
import { planObject } from './object.js';
import { stageOf, type Stage } from './stage.js';

export async function* planSharedCrds(target: Target, { objects }: CreateSharedCrdsStep): AsyncGenerator<Stage> {
  for (const phase of inPhases(objects))
    yield stageOf(phase, refOf, (manifest) => planObject(target, { manifest, installed: true, onlyIfAbsent: true }));
}

export async function* planAwaitCrds(target: Target, { crds }: AwaitCrdsStep): AsyncGenerator<Stage> {
  const wait = await untilInEffect(target, crds);
  if (wait) yield { decisions: [wait] };
}
