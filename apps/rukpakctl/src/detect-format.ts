import { HELM_PROVISIONER, PLAIN_PROVISIONER, REGISTRY_PROVISIONER } from '@rukpak/api';
import type { Files } from '@rukpak/core';

/** The ID of the provisioner whose format these files have, judged by their layout. */
export function detectProvisioner(files: Files): string | undefined {
  const paths = [...files.keys()];
  const hasManifests = paths.some((path) => path.startsWith('manifests/'));
  if (files.has('Chart.yaml')) return HELM_PROVISIONER;
  if (hasManifests) return files.has('metadata/annotations.yaml') ? REGISTRY_PROVISIONER : PLAIN_PROVISIONER;
  return paths.some((path) => /^[^/]+\/Chart\.yaml$/.test(path)) ? HELM_PROVISIONER : undefined;
}

export function unknownFormat(location: string): Error {
  return new Error(
    `${location} is not a bundle: expected manifests/ (plain+v0), manifests/ with metadata/annotations.yaml (registry+v1), or Chart.yaml (helm+v3)`,
  );
}
