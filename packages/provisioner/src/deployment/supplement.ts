import { isDeepStrictEqual } from 'node:util';

import type { KubeObject } from '@rukpak/kube';

import type { Revision } from '../revisions/model.js';
import { withFormatContext } from '../runtime.js';
import type { Pass } from './pass.js';

export interface Desired {
  objects: readonly KubeObject[];
  refreshInMs?: number;
}

/** The revision's objects, with what the format keeps outside revisions filled in. */
export async function desiredObjects({ runtime, history }: Pass, { objects, memo }: Revision): Promise<Desired> {
  const { format } = runtime;
  if (!format.supplement) return { objects };
  const input = { objects, memo, state: history.ledger.supplement, now: new Date() };
  const supplement = await withFormatContext(runtime, async (context) => format.supplement?.(input, context));
  if (!supplement) return { objects };
  // Stored first: a certificate that was applied and then forgotten would be replaced by one that nobody trusts.
  if (!isDeepStrictEqual(supplement.state, input.state)) await history.change({ supplement: supplement.state });
  return {
    objects: supplement.objects,
    refreshInMs: supplement.refreshAt && supplement.refreshAt.getTime() - Date.now(),
  };
}
