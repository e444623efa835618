import type { Change, Unchanged } from '../changes.js';
import type { Waiting } from '../waiting.js';

/** What became of one change. */
export interface ChangeResult {
  /** Absent if nothing was written. It differs from the planned change if the object had changed meanwhile. */
  made?: Change;
  now: Unchanged | Waiting;
}
