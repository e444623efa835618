import { Failure, WorkQueue, hasStatus, messageOf, type Result } from '@rukpak/kube';

import type { Environment } from './environment.js';

/** A work queue whose reconciles are counted and logged. */
export function createQueue(
  { options, metrics, log, signal }: Environment,
  controller: string,
  reconcile: (name: string) => Promise<Result | undefined>,
): WorkQueue {
  return new WorkQueue({
    concurrency: options.concurrency,
    async reconcile(name) {
      const stopTimer = metrics.reconcileSeconds.startTimer({ controller });
      const result = await reconcile(name).finally(stopTimer);
      metrics.reconciles.inc({
        controller,
        result: result?.requeueAfterMs === undefined ? 'success' : 'requeue_after',
      });
      return result;
    },
    onError(name, error) {
      metrics.reconciles.inc({ controller, result: 'error' });
      metrics.reconcileErrors.inc({ controller });
      metrics.retries.inc({ name: controller });
      // A conflict only says that the cache was a step behind.
      const level = hasStatus(Failure.from(error).cause, 409) || signal.aborted ? 'debug' : 'error';
      log[level]({ controller, name, error: messageOf(error) }, 'reconcile failed');
    },
  });
}
