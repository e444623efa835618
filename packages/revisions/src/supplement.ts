import type { Supplement } from '@rukpak/core';

import type { FormatRunner } from './build/request.js';
import type { Revision } from './revision.js';

/** The revision's objects, with what the format keeps outside revisions, such as certificates, filled in from `state`. */
export async function supplement(runner: FormatRunner, revision: Revision, state: unknown): Promise<Supplement> {
  const { objects, memo } = revision;
  const { format } = runner;
  if (!format.supplement) return { objects, state };
  const input = { objects, memo, state, now: new Date() };
  return (await runner.withContext(async (context) => format.supplement?.(input, context))) ?? { objects, state };
}
