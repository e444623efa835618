import { isLifecycleHook } from '@rukpak/engine';
import { prepare, prepareScoped } from '@rukpak/engine/internal';

import { guessScopes } from './guess-scopes.js';
import type { BuildStep } from './request.js';

/** Puts the manifests in the form in which they are stored and applied. */
export const normalize: BuildStep = async (draft, { cluster }) => {
  const { sharedCrds = [], objects, hooks } = draft;
  const manifests = { ...draft, hooks: hooks.filter(isLifecycleHook) };
  const prepared = cluster
    ? await prepare(cluster.target.client, manifests)
    : prepareScoped(manifests, guessScopes([...sharedCrds, ...objects, ...hooks]));
  return { ...draft, ...prepared, sharedCrds: undefined, warnings: [...draft.warnings, ...prepared.warnings] };
};
