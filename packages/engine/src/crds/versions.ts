import { fieldAt, recordsAt, type Kind, type KubeObject } from '@rukpak/kube';

export type Version = Record<string, unknown>;

export const versionsOf = (crd: KubeObject): Version[] => recordsAt(crd, 'spec', 'versions');
export const storageVersionOf = (crd: KubeObject): Version | undefined =>
  versionsOf(crd).find(({ storage }) => storage);
export const schemaOf = (version: Version | undefined): unknown => fieldAt(version, 'schema', 'openAPIV3Schema');
export const usesWebhook = (crd: KubeObject): boolean => fieldAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook';

/** Every version in which some resource may still be stored. */
export function storedVersionsOf(crd: KubeObject): string[] {
  return (fieldAt(crd, 'status', 'storedVersions') ?? []) as string[];
}

/** The kind of a CRD's instances, at the version in which they are stored if that is served. */
export function instanceKind(crd: KubeObject, preferred?: unknown): Kind | undefined {
  const served = versionsOf(crd).filter((version) => version.served);
  const version = served.find(({ name }) => name === preferred) ?? served.find(({ storage }) => storage) ?? served[0];
  if (!version) return undefined;
  const kind = String(fieldAt(crd, 'spec', 'names', 'kind'));
  return { apiVersion: `${String(fieldAt(crd, 'spec', 'group'))}/${String(version.name)}`, kind };
}
