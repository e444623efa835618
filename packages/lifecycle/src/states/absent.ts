import { latestEntry } from '../ledger.js';
import type { State } from './state.js';

/** No revision is stored, so there is nothing to install or repair. */
export const absent: State = {
  name: 'Absent',
  applies: ({ ledger }) => latestEntry(ledger)?.storedBytes === undefined,
  next({ ledger, revisions }) {
    const latest = latestEntry(ledger);
    if (!latest || revisions[latest.id] !== 'lost') return { state: 'empty' };
    const waitingFor = `revision ${latest.number}, whose Secret is lost, to be rendered again`;
    return { state: 'waiting', waitingFor, retryInMs: 0 };
  },
};
