export const GROUP = 'core.rukpak.io';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;

export const BUNDLE = { apiVersion: API_VERSION, kind: 'Bundle' } as const;
export const BUNDLE_DEPLOYMENT = { apiVersion: API_VERSION, kind: 'BundleDeployment' } as const;
export const NAMESPACED_DEPLOYMENT = { apiVersion: API_VERSION, kind: 'NamespacedBundleDeployment' } as const;

export const SYSTEM_NAMESPACE = 'rukpak-system';

/** Each ID is also the name of that provisioner's ServiceAccount and Lease. */
export const PLAIN_PROVISIONER = 'core-rukpak-io-plain';
export const REGISTRY_PROVISIONER = 'core-rukpak-io-registry';
export const HELM_PROVISIONER = 'core-rukpak-io-helm';
export const KUSTOMIZE_PROVISIONER = 'core-rukpak-io-kustomize';

/** The format that each of our provisioners unpacks. */
export const FORMAT_NAMES: Readonly<Record<string, string>> = {
  [PLAIN_PROVISIONER]: 'plain+v0',
  [REGISTRY_PROVISIONER]: 'registry+v1',
  [HELM_PROVISIONER]: 'helm+v3',
  [KUSTOMIZE_PROVISIONER]: 'kustomize+v1',
};

export const OWNER_KIND_LABEL = 'core.rukpak.io/owner-kind';
export const OWNER_NAME_LABEL = 'core.rukpak.io/owner-name';
export const TEMPLATE_HASH_LABEL = 'core.rukpak.io/bundle-template-hash';
/** Marks the Secrets that the provisioners keep for themselves. A deployment may not name one. */
export const STORE_LABEL = 'core.rukpak.io/store';

/** As `"true"` on a deployment, it lets the uninstall go on after a delete hook has failed. */
export const SKIP_FAILED_HOOKS_ANNOTATION = 'core.rukpak.io/skip-failed-hooks';

/** Any new text makes the provisioner resolve the source again, and retry a version that has failed. */
export const RECONCILE_ANNOTATION = 'core.rukpak.io/reconcile';
/** The number of a revision to restore, or `none` to end the hold of a rollback. Text after an `@` tells one request from the next. */
export const ROLLBACK_ANNOTATION = 'core.rukpak.io/rollback-to';
/** The ID of the one plan that may go ahead. */
export const APPROVED_ANNOTATION = 'core.rukpak.io/approved';

export const BUNDLE_FINALIZER = 'core.rukpak.io/delete-cached-bundle';
export const UNINSTALL_FINALIZER = 'core.rukpak.io/uninstall';

export const MAX_BUNDLE_NAME = 52;
export const MAX_DEPLOYMENT_NAME = 45;
export const MAX_MESSAGE_BYTES = 32_768;

export function ownerLabels(deployment: string, kind: string = BUNDLE_DEPLOYMENT.kind): Record<string, string> {
  return { [OWNER_KIND_LABEL]: kind, [OWNER_NAME_LABEL]: deployment };
}
