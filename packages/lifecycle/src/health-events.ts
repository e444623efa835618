import { findCondition } from '@rukpak/api';

import type { KubernetesEvent } from './actions.js';
import type { ConditionUpdates } from './condition.js';
import type { Run } from './run.js';

/** Tells when health is lost or regained. A first install that is slow to get healthy has lost nothing. */
export function healthEvent({ deployment, memory }: Run, { Healthy }: ConditionUpdates): KubernetesEvent | undefined {
  const [before, installed] = [findCondition(deployment, 'Healthy'), findCondition(deployment, 'Installed')];
  if (before?.status === 'True' && Healthy?.reason === 'Unhealthy')
    return { reason: 'Unhealthy', message: Healthy.message };
  if (before?.reason !== 'Unhealthy' || Healthy?.status !== 'True') return undefined;
  const wasLost = memory.hasLostHealth || before.lastTransitionTime > (installed?.lastTransitionTime ?? '');
  return wasLost ? { reason: 'Healthy', message: 'All objects are healthy again' } : undefined;
}
