import { isStale } from '../ledger.js';
import type { State } from './state.js';

/**
 * The stored revisions are older than what is installed, as after a restore from backup. Applying one would be a
 * downgrade, so nothing is applied until the spec is found to match the newest, or gives a new one.
 */
export const stale: State = {
  name: 'Stale',
  applies: ({ ledger, spec }) => isStale(ledger) && spec?.state !== 'current' && spec?.state !== 'held',
  next: () => ({ state: 'stale' }),
};
