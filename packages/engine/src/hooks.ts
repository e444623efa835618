import { CRD, NAMESPACE, groupKindOf, isKind, type Kind, type KubeObject } from '@rukpak/kube';

import { HOOK_RUN_ANNOTATION, annotationOf } from './marks.js';
import {
  ARGO_DELETE_POLICY,
  DELETE_POLICIES,
  SYNC_HOOK_ANNOTATION,
  isSyncHook,
  waveOf,
  wordsOf,
} from './waves/annotations.js';

/** Argo CD's phases of a sync that succeeds, in order. */
export const SYNC_PHASES = ['PreSync', 'Sync', 'PostSync'] as const;
export type SyncPhase = (typeof SYNC_PHASES)[number] | 'SyncFail';
export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade' | 'rollback' | 'delete'}` | SyncPhase;

const listed = (hook: KubeObject, annotation: string): string[] =>
  wordsOf(hook, annotation).map((word) => word.toLowerCase());
const eventsOf = (hook: KubeObject): string[] =>
  isSyncHook(hook) ? wordsOf(hook, SYNC_HOOK_ANNOTATION) : listed(hook, 'helm.sh/hook');
const weightOf = (hook: KubeObject): number =>
  isSyncHook(hook) ? waveOf(hook) : Number.parseInt(annotationOf(hook, 'helm.sh/hook-weight') ?? '', 10) || 0;

export const runsToCompletion = (hook: Kind): boolean => ['Job.batch', 'Pod'].includes(groupKindOf(hook));

export function hasPolicy(hook: KubeObject, policy: string): boolean {
  const argo = isSyncHook(hook) ? wordsOf(hook, ARGO_DELETE_POLICY) : [];
  const policies = [
    ...argo.flatMap((name) => DELETE_POLICIES[name] ?? []),
    ...listed(hook, 'helm.sh/hook-delete-policy'),
  ];
  // Whatever a hook's policy says, data would go with these.
  if (isKind(hook, CRD) || isKind(hook, NAMESPACE)) return false;
  if (policies.length > 0) return policies.includes(policy);
  return policy === 'before-hook-creation' && hook.kind !== 'PersistentVolumeClaim';
}

/** False for a test hook, which is never created. */
export function isLifecycleHook(hook: KubeObject): boolean {
  return isSyncHook(hook) || eventsOf(hook).some((event) => /^(pre|post)-/.test(event));
}

/** In Helm's order: by weight, then by name. */
export function hooksFor(hooks: readonly KubeObject[], event: HookEvent): KubeObject[] {
  const byName = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return hooks
    .filter((hook) => eventsOf(hook).includes(event))
    .sort((a, b) => weightOf(a) - weightOf(b) || byName(a.metadata.name, b.metadata.name));
}

/** All that a rollout runs if it succeeds, in order. Argo CD's hooks have no event for a rollback. */
export function rolloutHooks(
  hooks: readonly KubeObject[],
  operation: 'install' | 'upgrade' | 'rollback',
): { event: HookEvent; hook: KubeObject }[] {
  const events = [`pre-${operation}`, ...(operation === 'rollback' ? [] : SYNC_PHASES), `post-${operation}`] as const;
  return events.flatMap((event) => hooksFor(hooks, event).map((hook) => ({ event, hook })));
}

/** Of a live object, whether we or Helm ran the hook. */
export function isMadeByHook(live: KubeObject): boolean {
  return Boolean(annotationOf(live, HOOK_RUN_ANNOTATION) ?? annotationOf(live, 'helm.sh/hook'));
}
