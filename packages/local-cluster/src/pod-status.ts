import { fieldAt, recordsAt, type KubeObject } from '@rukpak/kube';

/** On a Pod: `pending` or `fail`. */
export const SIMULATE_ANNOTATION = 'dev.rukpak.io/simulate';

const STATES = {
  pending: { phase: 'Pending', reason: 'Unschedulable' },
  ready: { phase: 'Running', reason: undefined },
  crashing: { phase: 'Running', reason: 'ContainersNotReady' },
  succeeded: { phase: 'Succeeded', reason: 'PodCompleted' },
  failed: { phase: 'Failed', reason: 'PodFailed' },
};

type State = keyof typeof STATES;

function wantedState(pod: KubeObject): State {
  const runsOnce = fieldAt(pod, 'spec', 'restartPolicy') !== 'Always';
  const override = pod.metadata.annotations?.[SIMULATE_ANNOTATION];
  if (override === 'pending') return 'pending';
  if (override === 'fail') return runsOnce ? 'failed' : 'crashing';
  return runsOnce ? 'succeeded' : 'ready';
}

function containerState(state: State, now: string): object {
  if (state === 'ready') return { running: { startedAt: now } };
  if (state === 'pending') return { waiting: { reason: 'Pending' } };
  if (state === 'crashing') return { waiting: { reason: 'CrashLoopBackOff' } };
  const outcome = state === 'succeeded' ? { exitCode: 0, reason: 'Completed' } : { exitCode: 1, reason: 'Error' };
  return { terminated: { ...outcome, startedAt: now, finishedAt: now } };
}

/** The status that a kubelet would report next, without an address. Undefined when there is nothing to change. */
export function nextPodStatus(pod: KubeObject, now: string): object | undefined {
  const state = wantedState(pod);
  const message = `simulated: ${state}`;
  const hasEnded = ['Succeeded', 'Failed'].includes(String(fieldAt(pod, 'status', 'phase')));
  if (hasEnded || fieldAt(pod, 'status', 'message') === message) return undefined;

  const { phase, reason } = STATES[state];
  const ready = state === 'ready';
  const condition = (type: string, holds: boolean): object => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: now,
    ...(!holds && { reason, message }),
  });
  return {
    phase,
    message,
    startTime: fieldAt(pod, 'status', 'startTime') ?? now,
    conditions: [
      condition('PodScheduled', state !== 'pending'),
      condition('Initialized', state !== 'pending'),
      condition('ContainersReady', ready),
      condition('Ready', ready),
    ],
    containerStatuses: recordsAt(pod, 'spec', 'containers').map(({ name, image }) => ({
      name,
      image,
      imageID: '',
      ready,
      started: ready,
      restartCount: 0,
      state: containerState(state, now),
    })),
  };
}
