import type { HookEvent } from '@rukpak/engine';
import { ARGO_HOOK, wordsOf } from '@rukpak/engine/internal';
import { CRD, isKind, type KubeObject } from '@rukpak/kube';

const HELM_HOOK = 'helm.sh/hook';

export const ARGO_EVENTS: ReadonlyMap<string, HookEvent> = new Map([
  ['PreSync', 'PreSync'],
  ['Sync', 'Sync'],
  ['PostSync', 'PostSync'],
  ['SyncFail', 'SyncFail'],
  ['PreDelete', 'pre-delete'],
  ['PostDelete', 'post-delete'],
] as const);

/** What Argo CD makes of Helm's hooks. It knows no install from an upgrade, and runs none for a test or a rollback. */
const HELM_EVENTS: ReadonlyMap<string, HookEvent> = new Map([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
  ['pre-delete', 'pre-delete'],
  ['post-delete', 'post-delete'],
] as const);

/**
 * The events at which Argo CD would create the object: none if it leaves it out. Undefined if the object is no hook of
 * Argo CD's. A chart's own hook stays Helm's, unless it has Argo CD's annotation too.
 */
export function syncEventsOf(object: KubeObject, isChartHook: boolean): HookEvent[] | undefined {
  const argo = wordsOf(object, ARGO_HOOK);
  if (argo.length > 0) return [...new Set(argo.flatMap((name) => ARGO_EVENTS.get(name) ?? []))];
  const helm = wordsOf(object, HELM_HOOK);
  if (isChartHook || helm.length === 0 || (isKind(object, CRD) && helm.includes('crd-install'))) return undefined;
  return [...new Set(helm.flatMap((name) => HELM_EVENTS.get(name) ?? []))];
}
