import { parseDuration } from '@rukpak/kube';

import type { Entry } from './ledger.js';
import type { Run } from './run.js';

/** How long the revision is still on probation. The clock stands still while the deployment is suspended. */
export function probationLeftMs(run: Run, { onProbation, createdAt, pausedMs = 0 }: Entry): number {
  return onProbation ? Date.parse(createdAt) + pausedMs + probationMs(run) - run.now : Infinity;
}

/** A Pod in a crash loop is ready now and then. So after a relapse, health must last a whole probation. */
export function steadyLeftMs(run: Run, { relapsed, healthySince = '' }: Entry): number {
  return relapsed ? Date.parse(healthySince) + probationMs(run) - run.now : 0;
}

/** What to note in the entry when the deployment has been suspended or resumed. Undefined if nothing. */
export function clockChange({ deployment, now }: Run, entry: Entry | undefined): Partial<Entry> | undefined {
  if (!entry?.onProbation) return undefined;
  const { pausedAt, pausedMs = 0 } = entry;
  if (deployment.spec.suspend) return pausedAt ? undefined : { pausedAt: new Date(now).toISOString() };
  return pausedAt ? { pausedAt: undefined, pausedMs: pausedMs + now - Date.parse(pausedAt) } : undefined;
}

export function notHealthyInTime({ deployment }: Run, detail: string): string {
  return `not healthy within ${deployment.spec.rollback?.unhealthyAfter} (spec.rollback.unhealthyAfter): ${detail}`;
}

function probationMs({ deployment }: Run): number {
  const limit = deployment.spec.rollback?.unhealthyAfter;
  return limit ? parseDuration(limit) : Infinity;
}
