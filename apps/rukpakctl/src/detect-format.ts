import { HELM_PROVISIONER, PLAIN_PROVISIONER, REGISTRY_PROVISIONER, type BundleDeployment } from '@rukpak/api';
import type { Files } from '@rukpak/core';

/** The ID of the provisioner whose format these files have, judged by their layout. */
export function detectProvisioner(files: Files): string | undefined {
  const paths = [...files.keys()];
  const hasManifests = paths.some((path) => path.startsWith('manifests/'));
  if (files.has('Chart.yaml')) return HELM_PROVISIONER;
  if (hasManifests) return files.has('metadata/annotations.yaml') ? REGISTRY_PROVISIONER : PLAIN_PROVISIONER;
  return paths.some((path) => /^[^/]+\/Chart\.yaml$/.test(path)) ? HELM_PROVISIONER : undefined;
}

/** Two classes can install a registry+v1 bundle, and a deployment's own cannot change. */
export function installerClass(bundleClass: string, existing: BundleDeployment | undefined): string {
  const keepsPlain = bundleClass === REGISTRY_PROVISIONER && existing?.spec.provisionerClassName === PLAIN_PROVISIONER;
  return keepsPlain ? PLAIN_PROVISIONER : bundleClass;
}

export function unknownFormat(location: string): Error {
  return new Error(
    `${location} is not a bundle: expected manifests/ (plain+v0), manifests/ with metadata/annotations.yaml (registry+v1), or Chart.yaml (helm+v3)`,
  );
}
