import { expect, test } from 'vitest';

import { troubleOf } from './pod-trouble.js';

const podWith = (status, list = 'container') => ({
  spec: { [`${list}s`]: [{ name: 'main', image: 'app:9', readinessProbe: {}, startupProbe: {} }] },
  status: { [`${list}Statuses`]: [{ name: 'main', ready: false, restartCount: 0, ...status }] },
});
const waiting = (reason, message?) => ({ state: { waiting: { reason, message } } });
const killed = { terminated: { reason: 'OOMKilled', exitCode: 137, message: 'a secret' } };
const LOOP = 'CrashLoopBackOff (OOMKilled, exit code 137)';

test.each([
  ['is ready', { ready: true }, undefined],
  ['is being created', waiting('ContainerCreating'), undefined],
  ['cannot be pulled', waiting('ErrImagePull', 'at 10:01'), 'ImagePullBackOff (cannot pull app:9)'],
  ['waits to be pulled again', waiting('ImagePullBackOff'), 'ImagePullBackOff (cannot pull app:9)'],
  ['waits in a crash loop', { ...waiting('CrashLoopBackOff', '40s'), lastState: killed, restartCount: 3 }, LOOP],
  ['runs in a crash loop', { state: { running: {} }, lastState: killed, restartCount: 4 }, LOOP],
  ['has just crashed again', { state: killed, restartCount: 4 }, LOOP],
  ['has failed once', { state: killed }, 'OOMKilled, exit code 137'],
  ['lacks a Secret', waiting('CreateContainerConfigError', 'no "db"'), 'CreateContainerConfigError: no "db"'],
  ['fails its probe', { state: { running: {} }, started: true }, 'not ready: its readiness probe does not pass'],
  ['has not started', { state: { running: {} }, started: false }, 'not ready: its startup probe does not pass'],
])('a container that %s', (_when, status, want) => {
  for (const list of ['container', 'initContainer'])
    expect(troubleOf(podWith(status, list))).toBe(want && `container main: ${want}`);
});

test('a Pod without a node has the words of the scheduler', () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'Insufficient cpu' }];
  expect(troubleOf({ status: { conditions } })).toBe('Unschedulable: Insufficient cpu');
});
