import type { Bundle, BundleSource } from '@rukpak/api';

/** The source with its tag or branch as RukPak resolved it. Undefined for a source that has neither. */
export function resolvedSourceOf({ spec: { source }, status }: Bundle): BundleSource | undefined {
  const { git, image } = status?.resolvedSource ?? {};
  if (source.git && git?.ref.commit) return { ...source, git: { ...source.git, ref: { commit: git.ref.commit } } };
  if (!source.image || !image) return undefined;
  // It is the kubelet's image ID, without the pull secret. A bare `sha256:…` names nothing that a registry serves.
  const ref = image.ref.includes('@') ? image.ref.replace(/^[a-z-]+:\/\//, '') : source.image.ref;
  return { ...source, image: { ...source.image, ref } };
}
