import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { InvalidInput, limitMessage, type FormatContext } from '@rukpak/core';
import { describeRef, refOf, type KubeObject } from '@rukpak/kube';

import { guessScopes } from '../build/guess-scopes.js';
import { parsePatch, type EditContext } from './parse-patch.js';
import { PatchError } from './patch-error.js';
import type { Candidate, PatchSpec } from './select.js';

/** How long patching may keep the process from its other deployments. */
const TURN_MS = 50;

export interface Patched {
  /** What has become of each object that changed. It is undefined for one that is deleted. */
  changes: Map<KubeObject, KubeObject | undefined>;
  warnings: string[];
}

/** Applies `spec.patches` in order. `namespace` is where the objects go that name none. The objects given stay as they are. */
export async function patchObjects(
  objects: readonly KubeObject[],
  namespace: string,
  patches: readonly PatchSpec[],
  { limits, signal }: Pick<FormatContext, 'limits' | 'signal'>,
): Promise<Patched> {
  const isNamespaced = guessScopes(objects);
  const living = new Set<Candidate>(
    objects.map((object) => ({ object, original: object, defaultNamespace: isNamespaced(object) ? namespace : '' })),
  );
  const { changes, warnings }: Patched = { changes: new Map(), warnings: [] };

  let spent = 0;
  const spend: EditContext['spend'] = (bytes) => {
    spent += bytes;
    if (spent > limits.contentBytes) throw new PatchError(`with the patches, ${limitMessage(limits, 'contentBytes')}`);
  };
  let turnEnds = performance.now() + TURN_MS;
  const takeTurns = async (): Promise<void> => {
    if (performance.now() < turnEnds) return;
    await setImmediate();
    if (signal.aborted) throw new Error(`spec.patches were not finished: ${limitMessage(limits, 'timeoutMs')}`);
    turnEnds = performance.now() + TURN_MS;
  };

  for (const [index, patch] of patches.entries()) {
    const field = `spec.patches[${index}]`;
    const edits = blaming(field, () => parsePatch(patch));
    for (const { select, wanted, apply } of edits) {
      await takeTurns();
      const selected = select([...living]);
      if (selected.length === 0)
        warnings.push(`${field} matches no object${wanted && ` with ${wanted}`}: correct it, or remove it`);
      for (const candidate of selected) {
        await takeTurns();
        const subject = `${field}: ${describeRef(refOf(candidate.object))}`;
        const warn = (message: string): void => void warnings.push(`${subject}: ${message}`);
        const patched = blaming(subject, () => {
          spend(patch.patch.length / edits.length);
          return apply(candidate.object, { warn, spend });
        });
        changes.set(candidate.original, patched);
        if (patched) candidate.object = patched;
        else living.delete(candidate);
      }
    }
  }

  for (const [original, patched] of changes) {
    if (isDeepStrictEqual(original, patched)) changes.delete(original);
  }
  return { changes, warnings };
}

function blaming<T>(subject: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof PatchError ? new InvalidInput(`${subject}: ${error.message}`) : error;
  }
}
