import { KUSTOMIZE_PROVISIONER, type BundleDeploymentSpec } from '@rukpak/api';

/** Whether Argo CD's annotations count. The other formats ignored them before they could, and so must be asked to. */
export function usesWaves({ syncWaves }: Partial<BundleDeploymentSpec>, bundleClass: string): boolean {
  return syncWaves ?? bundleClass === KUSTOMIZE_PROVISIONER;
}
