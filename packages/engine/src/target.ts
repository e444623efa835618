import type { KubeClient, ObjectRef } from '@rukpak/kube';

import type { HealthCheck } from './health/custom-checks.js';
import type { IgnoreRule } from './ignored-fields.js';
import type { ObjectTracker } from './tracker.js';

/** Where, and on whose behalf, objects are installed. */
export interface Target {
  /** `id` is the value of the owner label, and `since` the time of its creation. */
  owner: { id: string; uid: string; since?: string };
  /** For every read and write of the owner's objects. */
  client: KubeClient;
  tracker: ObjectTracker;
  /** Take over objects that have no owner. */
  adopt: boolean;
  ignore: readonly IgnoreRule[];
  healthChecks?: readonly HealthCheck[];
  /** An owner that is gone leaves its label on the objects that it kept. */
  ownerExists(id: string, of?: ObjectRef): Promise<boolean>;
  /** So does one that has dropped an object and kept it for its data. */
  hasLetGo?(id: string, ref: ObjectRef): Promise<boolean>;
}
