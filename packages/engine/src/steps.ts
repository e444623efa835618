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
  | PassedWaveStep
  | RepairStep
  | CreateSharedCrdsStep
  | AwaitCrdsStep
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

/** Objects of a revision, with what is known of the revisions before it. */
export interface RevisionObjects {
  objects: readonly KubeObject[];
  /** All of the revision's objects, where these are one wave of them. */
  whole?: readonly KubeObject[];
  /** Kinds that were not served when the revision was built. Something that it installs is expected to define them. */
  assumedKinds?: readonly string[];
  /** The objects of the last good revision. */
  previous?: readonly KubeObject[];
  /** For a rollback, the objects of the revision that failed. */
  undoes?: readonly KubeObject[];
  /** The objects of any other revisions since the last good one. They may have been applied in part. */
  attempted?: readonly (readonly KubeObject[])[];
}

/** Rolls the objects out, phase by phase. A phase that fails, or has to wait, holds up the later ones. */
export interface ApplyStep extends RevisionObjects {
  type: 'apply';
}

/** Keeps the objects of a wave that has passed its gate as they were applied, while a later wave is under way. */
export interface PassedWaveStep extends RevisionObjects {
  type: 'passedWave';
}

/** Undoes the drift of objects that have all been applied before, and judges their health. */
export interface RepairStep extends RevisionObjects {
  type: 'repair';
  /** From an earlier outcome. */
  failedJobs?: FailedJobs;
}

/** Creates the shared CRDs that are absent, and waits until they are established. It changes none that exists. */
export interface CreateSharedCrdsStep {
  type: 'createSharedCrds';
  objects: readonly KubeObject[];
}

/** Waits until the API server heeds what an earlier step has written to these CRDs. */
export interface AwaitCrdsStep {
  type: 'awaitCrds';
  crds: readonly KubeObject[];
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
