import { keyOf, refOf } from '@rukpak/kube';

import type { BuildStep } from './request.js';

/** Argo CD neither writes nor prunes an object that it skips. So one that was installed stays, until the uninstall. */
export const spareSkipped: BuildStep = (draft) => {
  // They were not normalized, because their kinds need not be served.
  const keys = new Set(
    (draft.skipped ?? [])
      .map(refOf)
      .flatMap((ref) => [ref.namespace || draft.namespace, undefined].map((namespace) => keyOf({ ...ref, namespace }))),
  );
  return {
    ...draft,
    leftovers: draft.leftovers.filter((ref) => !keys.has(keyOf(ref))),
    spared: [...draft.spared, ...draft.leftovers.filter((ref) => keys.has(keyOf(ref)))],
  };
};
