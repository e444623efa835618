import { describeRef, fieldAt, groupKindOf, groupOf, recordsAt, type KubeObject, type ObjectRef } from '@rukpak/kube';

/** Why an object is not healthy, in kstatus's terms. */
export interface Ailment {
  state: 'InProgress' | 'Failed' | 'Terminating' | 'NotFound';
  detail: string;
}

type Rule = (object: KubeObject) => Ailment | undefined;

const inProgress = (detail: string): Ailment => ({ state: 'InProgress', detail });

export function conditionOf(object: KubeObject, type: string): Record<string, unknown> | undefined {
  return recordsAt(object, 'status', 'conditions').find((condition) => condition.type === type);
}

const isTrue = (object: KubeObject, type: string): boolean => conditionOf(object, type)?.status === 'True';
const count = (object: KubeObject, field: string): number => Number(fieldAt(object, 'status', field) ?? 0);
const wantedReplicas = (object: KubeObject): number => Number(fieldAt(object, 'spec', 'replicas') ?? 1);

function detailOf(object: KubeObject, type: string, otherwise: string): string {
  const condition = conditionOf(object, type);
  return String(condition?.message || condition?.reason || otherwise);
}

function needs(object: KubeObject, type: string): Ailment | undefined {
  return isTrue(object, type) ? undefined : inProgress(detailOf(object, type, `not ${type} yet`));
}

function shortfall(object: KubeObject, wanted: number, fields: string[]): Ailment | undefined {
  const short = fields.find((field) => count(object, field) < wanted);
  return short === undefined ? undefined : inProgress(`${short}: ${count(object, short)}/${wanted}`);
}

function replicaCounts(object: KubeObject, ...fields: string[]): Ailment | undefined {
  const wanted = wantedReplicas(object);
  const extra = count(object, 'replicas') - wanted;
  if (isTrue(object, 'ReplicaFailure')) return inProgress(detailOf(object, 'ReplicaFailure', 'cannot create Pods'));
  return (
    shortfall(object, wanted, ['replicas', ...fields]) ??
    (extra > 0 ? inProgress(`pending termination: ${extra}`) : undefined)
  );
}

const deployment: Rule = (object) => {
  const progress = conditionOf(object, 'Progressing')?.reason;
  if (progress === 'ProgressDeadlineExceeded') {
    return { state: 'Failed', detail: detailOf(object, 'Progressing', 'progress deadline exceeded') };
  }
  // The largest deadline means "none", and then the controller sets no Progressing condition.
  const rolledOut =
    progress === 'NewReplicaSetAvailable' || fieldAt(object, 'spec', 'progressDeadlineSeconds') === 2 ** 31 - 1;
  return (
    replicaCounts(object, 'updatedReplicas', 'readyReplicas', 'availableReplicas') ??
    (rolledOut ? needs(object, 'Available') : inProgress('ReplicaSet not available'))
  );
};

const statefulSet: Rule = (object) => {
  if (fieldAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete') return undefined;
  const partition = fieldAt(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  const counts = replicaCounts(object, 'readyReplicas');
  if (counts) return counts;
  if (partition !== undefined)
    return shortfall(object, wantedReplicas(object) - Number(partition), ['updatedReplicas']);
  const rolledOut = fieldAt(object, 'status', 'currentRevision') === fieldAt(object, 'status', 'updateRevision');
  return rolledOut ? undefined : inProgress('waiting for the new revision to roll out');
};

const daemonSet: Rule = (object) => {
  if (count(object, 'observedGeneration') === 0) return inProgress('not seen by its controller yet');
  const fields = ['currentNumberScheduled', 'updatedNumberScheduled', 'numberAvailable', 'numberReady'];
  return shortfall(object, count(object, 'desiredNumberScheduled'), fields);
};

const job: Rule = (object) => {
  if (isTrue(object, 'Failed')) return { state: 'Failed', detail: detailOf(object, 'Failed', 'Job failed') };
  const started = isTrue(object, 'Complete') || fieldAt(object, 'status', 'startTime');
  return started ? undefined : inProgress('Job not started');
};

const RULES: Record<string, Rule> = {
  'Deployment.apps': deployment,
  'StatefulSet.apps': statefulSet,
  'DaemonSet.apps': daemonSet,
  'ReplicaSet.apps': (object) => replicaCounts(object, 'fullyLabeledReplicas', 'availableReplicas', 'readyReplicas'),
  'Job.batch': job,
  Pod: (object) => (outcomeOf(object) ? undefined : needs(object, 'Ready')),
  PersistentVolumeClaim: (object) =>
    fieldAt(object, 'status', 'phase') === 'Bound' ? undefined : inProgress('PVC is not Bound'),
  'CustomResourceDefinition.apiextensions.k8s.io': (object) =>
    conditionOf(object, 'NamesAccepted')?.status === 'False'
      ? { state: 'Failed', detail: detailOf(object, 'NamesAccepted', 'names not accepted') }
      : needs(object, 'Established'),
  Service: (object) =>
    fieldAt(object, 'spec', 'type') === 'LoadBalancer' && !fieldAt(object, 'spec', 'clusterIP')
      ? inProgress('ClusterIP not set')
      : undefined,
  'APIService.apiregistration.k8s.io': (object) =>
    (conditionOf(object, 'Available')?.status ?? 'False') === 'False' ? needs(object, 'Available') : undefined,
};

/** Undefined for a healthy object. */
export function diagnose(object: KubeObject): Ailment | undefined {
  const { deletionTimestamp, generation } = object.metadata;
  if (deletionTimestamp) return { state: 'Terminating', detail: 'scheduled for deletion' };
  const observed = fieldAt(object, 'status', 'observedGeneration');
  if (typeof observed === 'number' && generation !== undefined && observed !== generation) {
    return inProgress(`generation is ${generation}, but the latest observed generation is ${observed}`);
  }
  if (isTrue(object, 'Reconciling')) return inProgress(detailOf(object, 'Reconciling', 'reconciling'));
  if (isTrue(object, 'Stalled')) return { state: 'Failed', detail: detailOf(object, 'Stalled', 'stalled') };
  const rule = RULES[groupKindOf(object)];
  if (rule) return rule(object);
  return conditionOf(object, 'Ready') && needs(object, 'Ready');
}

/** How a Job or Pod ended, if it has. */
export function outcomeOf(object: KubeObject): 'succeeded' | 'failed' | undefined {
  const phase = groupKindOf(object) === 'Pod' ? fieldAt(object, 'status', 'phase') : undefined;
  const isJob = groupKindOf(object) === 'Job.batch';
  if (phase === 'Succeeded' || (isJob && isTrue(object, 'Complete'))) return 'succeeded';
  if (phase === 'Failed' || (isJob && isTrue(object, 'Failed'))) return 'failed';
  return undefined;
}

/** A Job that is deleted some time after it has ended, so that its absence is normal. */
export function deletesItself(manifest: KubeObject): boolean {
  return groupKindOf(manifest) === 'Job.batch' && fieldAt(manifest, 'spec', 'ttlSecondsAfterFinished') != null;
}

/** RukPak's line in the Healthy condition. */
export function describeAilment(ref: ObjectRef, { state, detail }: Ailment): string {
  const { apiVersion, kind } = ref;
  const version = groupOf(apiVersion) ? apiVersion : `/${apiVersion}`;
  return `(${version}, Kind=${kind})(${describeRef(ref).slice(kind.length + 1)}): object ${state}: ${detail}`;
}
