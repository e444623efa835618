import type { KubeObject, ObjectRef } from '@rukpak/kube';

import type { HookEvent } from './hooks.js';
import type { RetentionPolicy } from './retention.js';

/** What a caller wants of the cluster. An install, a repair and an uninstall are each a list of these. */
export type Step = (
  | NamespaceStep
  | HooksStep
  | SyncHooksStep
  | FailedHookStep
  | DeleteHooksStep
  | ApplyStep
  | AwaitHealthStep
  | RemoveStep
) & {
  /** Such as `wave 2`. It is put before whatever the step waits for or fails with. */
  wave?: string;
};

/** How far an event's hooks, or a sync's waves, have come. It must be stored before the next stage begins. */
export interface Checkpoint {
  event: HookEvent;
  progress: number;
}

/** Creates the namespace if it is missing. Unless `declared` is given it gets no owner, and so is never deleted. */
export interface NamespaceStep {
  type: 'namespace';
  name: string;
  declared?: KubeObject;
}

/** Runs the hooks of one event, one at a time. */
export interface HooksStep {
  type: 'hooks';
  /** Those of other events are left out. */
  hooks: readonly KubeObject[];
  event: HookEvent;
  /** Tells this run's objects from those that an earlier run left. */
  runId: string;
  timeoutMs: number;
  /** From the last checkpoint of this run; 0 at first. */
  progress: number;
  /** The hooks are skipped if this namespace is gone: they could not be created, and have nothing to wind down. */
  needsNamespace?: string;
}

/** Runs the hooks of one wave, all at once. */
export interface SyncHooksStep extends Pick<HooksStep, 'event' | 'runId' | 'timeoutMs'> {
  type: 'syncHooks';
  hooks: readonly KubeObject[];
  /** Those of every wave of this event, in order. A hook's place among them names it if it fails. */
  all: readonly KubeObject[];
  checkpoint?: Checkpoint;
}

export interface DeleteHooksStep {
  type: 'deleteHooks';
  spent: readonly { ref: ObjectRef; event: HookEvent }[];
}

/** Holds the plan up until these objects, which the steps of the same wave have written, are healthy. */
export interface AwaitHealthStep {
  type: 'awaitHealth';
  refs: readonly ObjectRef[];
  checkpoint: Checkpoint;
}

export interface FailedHook {
  event: HookEvent;
  /** Its place among the hooks of that event. */
  index: number;
}

/** Carries out the delete policies after a failure. Record the failure first, or the hook would run again. */
export interface FailedHookStep extends FailedHook {
  type: 'failedHook';
  hooks: readonly KubeObject[];
}

/** Why each Job that deletes itself has failed, by the hash of its manifest. It must outlive the Job. */
export type FailedJobs = Readonly<Record<string, string>>;

/** Makes the cluster match the objects, phase by phase. */
export interface ApplyStep {
  type: 'apply';
  objects: readonly KubeObject[];
  /** All of the revision's objects, where these are one wave of them. */
  whole?: readonly KubeObject[];
  /** Kinds that were not served when the revision was built. Something that it installs is expected to define them. */
  assumedKinds?: readonly string[];
  /** The objects have all been applied before: this is a repair. */
  installed: boolean;
  /** The objects of the last good revision. */
  previous?: readonly KubeObject[];
  /** For a rollback, the objects of the revision that failed. */
  undoes?: readonly KubeObject[];
  /** The objects of any other revisions since the last good one. They may have been applied in part. */
  attempted?: readonly (readonly KubeObject[])[];
  /** From an earlier outcome. */
  failedJobs?: FailedJobs;
}

export interface Removable extends ObjectRef {
  /** Taken over from another tool, so it never had our labels. */
  unlabelled?: boolean;
  /** A hook made it. */
  hook?: boolean;
  /** Its sync wave. Default: 0. */
  wave?: number;
}

/** Deletes those of the objects that are still ours, highest wave and last phase first. */
export interface RemoveStep {
  type: 'remove';
  refs: readonly Removable[];
  policy: RetentionPolicy;
}
