import { randomBytes } from 'node:crypto';

import type { Bundle } from '@rukpak/api';
import { isSameRelease, releaseOf } from '@rukpak/api/internal';
import { needsApproval, runningEntry, type Review, type Selection } from '@rukpak/lifecycle';
import { rendersNothing, reviewUpgrade, type Build } from '@rukpak/revisions';

import type { Context } from '../context.js';

/** Whether the revision about to be built may have to wait, so that nothing may be written for it. */
export function mayNeedApproval({ deployment: { spec }, history }: Context): boolean {
  // Taking over a Helm release is an upgrade too.
  return (spec.approval ?? 'Never') !== 'Never' && (runningEntry(history.ledger) !== undefined || spec.adopt === true);
}

/** The plan to be approved. Undefined if the revision may go ahead. */
export async function planToApprove(
  context: Context,
  { revision, operation }: Build,
  { bundle, selection, breaks = [] }: { bundle: Bundle; selection?: Selection; breaks?: string[] },
): Promise<(Review & { id: string }) | undefined> {
  const { spec } = context.deployment;
  const running = runningEntry(context.history.ledger)?.selection;
  const wasNotSpelledOut = spec.follow !== undefined || running?.template === selection?.template;
  const isEmpty = wasNotSpelledOut && selection && !isSameRelease(selection, running) && rendersNothing(revision);
  if (operation !== 'upgrade' || !(isEmpty || breaks.length > 0 || mayNeedApproval(context))) return undefined;

  const release = selection ?? releaseOf(spec.template.spec.source, bundle.status?.pin?.source);
  const review = {
    ...(await reviewUpgrade(context, revision, release, breaks)),
    isEmpty: isEmpty || undefined,
    breaksOthers: breaks.length > 0 || undefined,
  };
  return needsApproval(spec, review) ? { ...review, id: randomBytes(8).toString('hex') } : undefined;
}
