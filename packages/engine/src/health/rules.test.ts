import { expect, test } from 'vitest';

import { describeHealthProblem, diagnose } from './rules.js';

const GROUPS = {
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  ReplicaSet: 'apps/v1',
  Job: 'batch/v1',
  CustomResourceDefinition: 'apiextensions.k8s.io/v1',
  APIService: 'apiregistration.k8s.io/v1',
  BundleDeployment: 'core.rukpak.io/v1alpha1',
  Bundle: 'core.rukpak.io/v1alpha1',
  Widget: 'example.com/v1',
};
const objectOf = (kind, status, spec = {}) => ({
  apiVersion: GROUPS[kind] ?? 'v1',
  kind,
  metadata: { name: 'a', generation: 2 },
  spec,
  status,
});
const having = (type, status, reason?) => ({ conditions: [{ type, status, reason }] });
const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
const rolledOut = {
  ...counts,
  conditions: [
    { type: 'Available', status: 'True' },
    { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
  ],
};
const daemons = { observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1 };
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const atGeneration = (observedGeneration, ...types) => ({
  conditions: types.map((type) => ({ type, status: 'True', observedGeneration })),
});
const partitioned = { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } };

test.each([
  ['Deployment', 'rolled out', undefined, rolledOut],
  ['Deployment', 'without conditions', 'InProgress', counts],
  ['Deployment', 'with an old Pod left', 'InProgress', { ...rolledOut, replicas: 2 }],
  ['Deployment', 'short of replicas', 'InProgress', rolledOut, { replicas: 2 }],
  ['Deployment', 'of an older generation', 'InProgress', { ...rolledOut, observedGeneration: 1 }],
  ['Deployment', 'past its deadline', 'Failed', having('Progressing', 'False', 'ProgressDeadlineExceeded')],
  ['StatefulSet', 'rolled out', undefined, { ...counts, currentRevision: 'a', updateRevision: 'a' }],
  ['StatefulSet', 'between revisions', 'InProgress', { ...counts, currentRevision: 'a', updateRevision: 'b' }],
  ['StatefulSet', 'updated on delete', undefined, { ...counts, updateRevision: 'b' }, onDelete],
  ['StatefulSet', 'updated on delete, and not ready', 'InProgress', { replicas: 1 }, onDelete],
  ['DaemonSet', 'updated on delete', undefined, { ...daemons, numberAvailable: 1 }, onDelete],
  ['Deployment', 'paused', undefined, {}, { paused: true }],
  ['Deployment', 'paused with a Pod that is not ready', 'InProgress', { replicas: 1 }, { paused: true }],
  ['StatefulSet', 'at its partition', undefined, { replicas: 3, readyReplicas: 3, updatedReplicas: 1 }, partitioned],
  ['StatefulSet', 'short of its partition', 'InProgress', { replicas: 3, readyReplicas: 3 }, partitioned],
  ['DaemonSet', 'not yet seen', 'InProgress', {}],
  ['DaemonSet', 'not yet updated', 'InProgress', daemons],
  ['DaemonSet', 'rolled out', undefined, { ...daemons, updatedNumberScheduled: 1, numberAvailable: 1 }],
  ['ReplicaSet', 'that cannot create Pods', 'InProgress', { ...counts, ...having('ReplicaFailure', 'True') }],
  ['ReplicationController', 'with a Pod that is not ready', 'InProgress', { ...counts, readyReplicas: 0 }],
  ['Job', 'not started', 'InProgress', {}],
  ['Job', 'running', 'InProgress', { startTime: '2026-01-01T00:00:00Z' }],
  ['Job', 'complete', undefined, having('Complete', 'True')],
  ['Job', 'suspended', undefined, {}, { suspend: true }],
  ['Job', 'that failed', 'Failed', having('Failed', 'True')],
  ['Pod', 'not ready', 'InProgress', { phase: 'Running' }],
  ['Pod', 'that has succeeded', undefined, { phase: 'Succeeded' }],
  ['Pod', 'that has failed', 'Failed', { phase: 'Failed' }],
  ['PersistentVolumeClaim', 'whose volume is lost', 'Failed', { phase: 'Lost' }],
  ['PersistentVolumeClaim', 'pending', 'InProgress', { phase: 'Pending' }],
  ['PersistentVolumeClaim', 'bound', undefined, { phase: 'Bound' }],
  ['CustomResourceDefinition', 'established', undefined, having('Established', 'True')],
  ['CustomResourceDefinition', 'whose names clash', 'Failed', having('NamesAccepted', 'False')],
  ['Service', 'of type LoadBalancer without an IP', 'InProgress', {}, { type: 'LoadBalancer' }],
  ['APIService', 'without conditions', 'InProgress', {}],
  ['APIService', 'of unknown availability', undefined, having('Available', 'Unknown')],
  ['Widget', 'without status', undefined, undefined],
  ['Widget', 'not Ready', 'InProgress', having('Ready', 'False')],
  ['Widget', 'Reconciling', 'InProgress', having('Reconciling', 'True')],
  ['Widget', 'Stalled', 'Failed', having('Stalled', 'True')],
  ['Widget', 'Ready for an earlier generation', 'InProgress', atGeneration(1, 'Ready')],
  ['Widget', 'Ready for this generation', undefined, atGeneration(2, 'Ready')],
  ['Widget', 'suspended', undefined, { observedGeneration: 1 }, { suspend: true }],
  ['BundleDeployment', 'that is green', undefined, atGeneration(2, 'Installed', 'Healthy')],
  ['BundleDeployment', 'green for an earlier spec', 'InProgress', atGeneration(1, 'Installed', 'Healthy')],
  ['BundleDeployment', 'that is only installed', 'InProgress', atGeneration(2, 'Installed')],
  ['BundleDeployment', 'that cannot unpack', 'Failed', having('HasValidBundle', 'False')],
  ['BundleDeployment', 'that nobody claims', 'InProgress', having('Installed', 'Unknown')],
  ['BundleDeployment', 'suspended', undefined, having('Installed', 'Unknown'), { suspend: true }],
  ['Bundle', 'that cannot unpack', 'Failed', having('Unpacked', 'False', 'UnpackFailed')],
])('a %s %s: %s', (kind, _when, want, status, spec = undefined) => {
  expect(diagnose(objectOf(kind, status, spec))?.state).toBe(want);
});

test("a problem reads as RukPak's line", () => {
  const ref = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' };
  expect(describeHealthProblem(ref, diagnose(objectOf('Deployment', {})))).toBe(
    '(apps/v1, Kind=Deployment)(shop/web): object InProgress: replicas: 0/1',
  );
});
