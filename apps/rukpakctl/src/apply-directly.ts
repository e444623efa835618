import { setTimeout as delay } from 'node:timers/promises';

import { BUNDLE, BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { ensureNamespace, kindDefinedBy, preflight, redact, rollOut, type Scope } from '@rukpak/engine';
import { CRD, groupKindOf, isKind, messageOf, type KubeObject } from '@rukpak/kube';

import type { FollowOptions } from './follow-deployment.js';

const PAUSE_MS = 200;

export function definesDeployments(objects: readonly KubeObject[]): boolean {
  return objects.some((object) => isKind(object, CRD) && kindDefinedBy(object) === groupKindOf(BUNDLE_DEPLOYMENT));
}

/** Rolls objects out from here, marked as a provisioner marks them, so that one finds them its own and up to date. */
export async function applyDirectly(
  scope: Scope,
  namespace: string,
  objects: KubeObject[],
  { deadline, onProgress }: FollowOptions,
): Promise<void> {
  try {
    await preflight(scope, objects, { inventory: new Set(), thorough: true });
    await ensureNamespace(scope, namespace, objects);
    for (let shown = ''; ; await delay(PAUSE_MS)) {
      const rollout = await rollOut(scope, objects, { installed: false });
      if (rollout.state === 'applied' && (await isDiscovered(scope))) return;
      const line = `waiting for ${rollout.state === 'waiting' ? rollout.waitingFor : 'the API server to serve BundleDeployment'}`;
      if (Date.now() >= deadline) throw new Error(`timed out ${line} (see --timeout)`);
      if (line !== shown) onProgress((shown = line));
    }
  } catch (error) {
    throw new Error(redact(messageOf(error), objects), { cause: error });
  } finally {
    scope.tracker.release(scope.owner);
  }
}

/** Discovery learns of a kind a moment after its CRD is established. */
async function isDiscovered({ client }: Scope): Promise<boolean> {
  const { kinds } = await client.discovery.refresh();
  return [BUNDLE, BUNDLE_DEPLOYMENT].every((kind) => kinds.has(groupKindOf(kind)));
}
