import { RECONCILE_ANNOTATION } from '@rukpak/api';

import type { Action } from '../actions.js';
import { changeEntry, changeLedger } from '../ledger-writes.js';
import { failedEntry, type Ledger } from '../ledger.js';
import type { Run } from '../run.js';

/** The annotation's value, and whether it has yet to be acted on. */
export function reconcileRequest({ deployment, ledger }: Run): { reconcile?: string; isAsked: boolean } {
  const reconcile = deployment.metadata.annotations?.[RECONCILE_ANNOTATION];
  return { reconcile, isAsked: reconcile !== undefined && reconcile !== ledger.handledReconcile };
}

/** It lifts the hold of a failure, and never that of a rollback which somebody chose. */
export function handleReconcile(
  run: Run,
  handledReconcile?: string,
  choice?: Partial<Ledger>,
  afterwards?: Action[],
): Action {
  const failed = failedEntry(run.ledger);
  const changes = { ...choice, ...(failed && changeEntry(run, failed, { retry: true })), handledReconcile };
  return { type: 'forgetFailures', afterwards: [changeLedger(run, changes, afterwards)] };
}
