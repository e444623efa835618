import { CRD, NAMESPACE, groupKindOf, isKind, type Kind, type KubeObject } from '@rukpak/kube';

import { HOOK_RUN_ANNOTATION, annotationOf } from './marks.js';

export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade' | 'rollback' | 'delete'}`;

const listed = (hook: KubeObject, annotation: string): string[] =>
  (annotationOf(hook, annotation) ?? '')
    .split(',')
    .map((word) => word.trim().toLowerCase())
    .filter(Boolean);
const weightOf = (hook: KubeObject): number =>
  Number.parseInt(annotationOf(hook, 'helm.sh/hook-weight') ?? '', 10) || 0;

export const runsToCompletion = (hook: Kind): boolean => ['Job.batch', 'Pod'].includes(groupKindOf(hook));

export function hasPolicy(hook: KubeObject, policy: string): boolean {
  const policies = listed(hook, 'helm.sh/hook-delete-policy');
  // Whatever a hook's policy says, data would go with these.
  if (isKind(hook, CRD) || isKind(hook, NAMESPACE)) return false;
  if (policies.length > 0) return policies.includes(policy);
  return policy === 'before-hook-creation' && hook.kind !== 'PersistentVolumeClaim';
}

/** False for a test hook, which is never created. */
export function isLifecycleHook(hook: KubeObject): boolean {
  return listed(hook, 'helm.sh/hook').some((event) => /^(pre|post)-/.test(event));
}

/** In Helm's order: by weight, then by name. */
export function hooksFor(hooks: readonly KubeObject[], event: HookEvent): KubeObject[] {
  const byName = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return hooks
    .filter((hook) => listed(hook, 'helm.sh/hook').includes(event))
    .sort((a, b) => weightOf(a) - weightOf(b) || byName(a.metadata.name, b.metadata.name));
}

/** Of a live object, whether we or Helm ran the hook. */
export function isMadeByHook(live: KubeObject): boolean {
  return Boolean(annotationOf(live, HOOK_RUN_ANNOTATION) ?? annotationOf(live, 'helm.sh/hook'));
}
