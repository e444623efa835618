import { expect, test } from 'vitest';

import { stuckPods } from './stuck-pods.js';

const pulling = { waiting: { reason: 'ImagePullBackOff' } };

test.each([
  { when: 'is of an abandoned revision', revision: 'bad', want: true },
  { when: 'is of the wanted revision', revision: 'new', want: false },
  { when: 'is of the running revision, beside a ready one', revision: 'old', want: false },
  { when: 'is of a first revision that never ran', revision: 'old', status: { readyReplicas: 0 }, want: true },
  {
    when: 'runs, and may be recovering',
    revision: 'old',
    status: { readyReplicas: 0 },
    state: { running: {} },
    want: false,
  },
  { when: 'is below the partition', revision: 'bad', strategy: { rollingUpdate: { partition: 2 } }, want: false },
  { when: 'is updated on delete', revision: 'bad', strategy: { type: 'OnDelete' }, want: false },
  { when: 'belongs to a set whose status lags', revision: 'bad', status: { observedGeneration: 1 }, want: false },
])('an unready Pod that $when is stuck: $want', ({ revision, status, strategy, state = pulling, want }) => {
  const set = {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { generation: 2 },
    spec: { updateStrategy: strategy },
    status: { observedGeneration: 2, currentRevision: 'old', updateRevision: 'new', readyReplicas: 1, ...status },
  };
  const metadata = { name: 'db-1', labels: { 'controller-revision-hash': revision } };
  const pod = { metadata, status: { containerStatuses: [{ name: 'main', state }] } };
  expect(stuckPods(set, [pod])).toEqual(want ? [pod] : []);
});
