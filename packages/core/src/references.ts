import type { ConfigMap } from '@rukpak/kube';

/**
 * The Secrets and ConfigMaps that a spec may name: those of the system namespace, or of a team's own.
 * Reading one, present or not, subscribes
 * the reader: its creation or change reconciles again at once.
 */
export interface References {
  readonly namespace: string;
  /** The decoded keys. Throws on a Secret that the provisioners keep for themselves. */
  secret(name: string): Promise<Record<string, Buffer> | undefined>;
  configMap(name: string): Promise<ConfigMap | undefined>;
  /** Subscribes to a Secret without reading it. */
  wakeOnSecret(name: string): Promise<void>;
}
