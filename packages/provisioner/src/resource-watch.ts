import { messageOf, type InformerOptions, type Kind, type KubeObject } from '@rukpak/kube';

import type { Environment } from './environment.js';

/** A selectable field of both CRDs. Selecting on it in the API server is the second isolation layer. */
export const CLASS_FIELD = 'spec.provisionerClassName';

export function watchOptions(
  { options, log }: Environment,
  kind: Kind,
): Omit<InformerOptions<never>, 'project' | 'onChange'> {
  return {
    kind,
    watchTimeoutMs: options.watchTimeout,
    onError: (error) => log.warn({ kind: kind.kind, error: messageOf(error) }, 'watch failed'),
  };
}

/** They are half of a small resource's size. */
export function withoutManagedFields<T>({ metadata: { managedFields, ...metadata }, ...rest }: KubeObject): T {
  return { ...rest, metadata } as T;
}
