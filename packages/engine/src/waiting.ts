import { summarize } from '@rukpak/kube';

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

export function waitingForAll(waits: readonly Waiting[]): Waiting {
  const subjects = [...new Set(waits.map(({ waitingFor }) => waitingFor))].sort();
  return waiting(summarize(subjects, ', '), Math.min(...waits.map(({ retryInMs }) => retryInMs)));
}
