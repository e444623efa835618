import type { Run } from '../run.js';
import { absent } from './absent.js';
import { applying } from './applying.js';
import { awaitingApproval } from './awaiting-approval.js';
import { held } from './held.js';
import { rollingBack } from './rolling-back.js';
import { settled } from './settled.js';
import { stale } from './stale.js';
import type { State } from './state.js';
import { suspended } from './suspended.js';
import { uninstalling } from './uninstalling.js';
import { verifying } from './verifying.js';
import { withdrawing } from './withdrawing.js';

export const STATES: readonly State[] = [
  uninstalling,
  suspended,
  stale,
  withdrawing,
  rollingBack,
  applying,
  verifying,
  held,
  awaitingApproval,
  settled,
  absent,
];

export function stateOf(run: Run): State {
  return STATES.find((state) => state.applies(run)) ?? absent;
}
