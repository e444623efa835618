import type { Rendering } from '@rukpak/core';
import type { KubeObject } from '@rukpak/kube';

import type { BuildRequest } from './request.js';

/** The rendering as `spec.patches` leaves it, its hooks and shared CRDs included. */
export async function applyPatches(rendering: Rendering, { runner, spec }: BuildRequest): Promise<Rendering> {
  const { patches = [] } = spec;
  if (patches.length === 0) return rendering;
  // With its table and libraries, it is more than an idle provisioner should hold for a field that few deployments set.
  const { patchObjects } = await import('../patches/patch-objects.js');

  return runner.withContext(async (context) => {
    const { namespace, objects, hooks = [], sharedCrds = [], origins = [] } = rendering;
    const { changes, warnings } = await patchObjects(
      [...sharedCrds, ...objects, ...hooks],
      namespace,
      patches,
      context,
    );
    const patched = (object: KubeObject): KubeObject[] => {
      const outcome = changes.has(object) ? changes.get(object) : object;
      return outcome ? [outcome] : [];
    };
    const result: Rendering = {
      ...rendering,
      objects: objects.flatMap(patched),
      hooks: hooks.flatMap(patched),
      sharedCrds: sharedCrds.flatMap(patched),
      origins: new Map([...origins].flatMap(([object, origin]) => patched(object).map((each) => [each, origin]))),
      warnings: [...(rendering.warnings ?? []), ...warnings],
    };
    return (changes.size > 0 && (await runner.format.afterPatches?.(result, changes))) || result;
  });
}
