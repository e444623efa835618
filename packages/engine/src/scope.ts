import type { KubeClient, ObjectRef } from '@rukpak/kube';

import type { IgnoreRule } from './ignored-fields.js';
import type { Tracker } from './tracker.js';

/** One owner's access to the cluster. */
export interface Scope {
  owner: string;
  /** For every read and write of the owner's objects. */
  client: KubeClient;
  tracker: Tracker;
  /** Take over objects that have no owner. */
  adopt: boolean;
  ignore: readonly IgnoreRule[];
  /** An owner that is gone leaves its label on the objects that it kept. */
  ownerExists(name: string): Promise<boolean>;
  onWrite(ref: ObjectRef, action: 'created' | 'updated'): void;
}

/** Nothing waits inside the engine: it says what for, and a watch wakes the owner. */
export interface Waiting {
  state: 'waiting';
  waitingFor: string;
  /** When to look again if no event comes. */
  retryInMs: number;
}

export function waiting(waitingFor: string, retryInMs = 10_000): Waiting {
  return { state: 'waiting', waitingFor, retryInMs };
}
