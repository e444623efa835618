import type { KubeObject } from '@rukpak/kube';

import { annotationOf } from '../marks.js';

export const ARGO_PREFIX = 'argocd.argoproj.io/';
export const ARGO_HOOK = `${ARGO_PREFIX}hook`;
export const ARGO_DELETE_POLICY = `${ARGO_PREFIX}hook-delete-policy`;
export const ARGO_WAVE = `${ARGO_PREFIX}sync-wave`;
export const ARGO_OPTIONS = `${ARGO_PREFIX}sync-options`;
export const FLUX_PREFIX = 'kustomize.toolkit.fluxcd.io/';
export const FLUX_PRUNE = `${FLUX_PREFIX}prune`;

/**
 * The events of a hook that runs by Argo CD's rules. Only the build sets it, so Argo CD's own annotations mean nothing
 * in a deployment without `syncWaves`, and many charts carry them beside Helm's.
 */
export const SYNC_HOOK_ANNOTATION = 'core.rukpak.io/hook';

/** By Argo CD's name for each, Helm's. */
export const DELETE_POLICIES: Readonly<Record<string, string>> = {
  BeforeHookCreation: 'before-hook-creation',
  HookSucceeded: 'hook-succeeded',
  HookFailed: 'hook-failed',
};

export function wordsOf(object: KubeObject, annotation: string): string[] {
  return (annotationOf(object, annotation) ?? '')
    .split(',')
    .map((word) => word.trim())
    .filter(Boolean);
}

export function parseWave(text: string | undefined): number | undefined {
  return /^\s*[-+]?\d{1,15}\s*$/.test(text ?? '') ? Number(text) + 0 : undefined;
}

export function waveOf(object: KubeObject): number {
  return parseWave(annotationOf(object, ARGO_WAVE)) ?? parseWave(annotationOf(object, 'helm.sh/hook-weight')) ?? 0;
}

export function isSyncHook(object: KubeObject): boolean {
  return annotationOf(object, SYNC_HOOK_ANNOTATION) !== undefined;
}

/** What on the object forbids Argo CD or Flux to delete it, in an upgrade (`Prune`) or with its application (`Delete`). */
export function protectionOf(object: KubeObject, against: 'Prune' | 'Delete'): string | undefined {
  const option = wordsOf(object, ARGO_OPTIONS).find((word) =>
    [`${against}=false`, `${against}=confirm`].includes(word),
  );
  if (option) return `${ARGO_OPTIONS}: ${option}`;
  const flux = [annotationOf(object, FLUX_PRUNE), object.metadata.labels?.[FLUX_PRUNE]];
  return flux.some((value) => value?.toLowerCase() === 'disabled') ? `${FLUX_PRUNE}: disabled` : undefined;
}
