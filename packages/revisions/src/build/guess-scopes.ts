import { kindDefinedBy } from '@rukpak/engine';
import { CRD, fieldAt, groupKindOf, groupOf, isKind, type KubeObject } from '@rukpak/kube';

// Without a cluster there is no discovery to say which kinds have a namespace.
const CLUSTER_SCOPED_GROUPS = new Set(
  ['admissionregistration', 'apiextensions', 'apiregistration', 'flowcontrol.apiserver', 'node'].map(
    (name) => `${name}.k8s.io`,
  ),
);
const CLUSTER_SCOPED_KINDS = [
  ...['Namespace', 'Node', 'PersistentVolume'],
  ...Object.entries({
    'rbac.authorization': ['ClusterRole', 'ClusterRoleBinding'],
    certificates: ['CertificateSigningRequest', 'ClusterTrustBundle'],
    networking: ['IngressClass', 'IPAddress', 'ServiceCIDR'],
    resource: ['DeviceClass', 'ResourceSlice'],
    scheduling: ['PriorityClass'],
    storage: ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment', 'VolumeAttributesClass'],
  }).flatMap(([group, kinds]) => kinds.map((kind) => `${kind}.${group}.k8s.io`)),
];

/** Tells which objects are namespaced. A custom kind whose CRD is elsewhere is taken to be. */
export function guessScopes(objects: readonly KubeObject[]): (object: KubeObject) => boolean {
  const definitions = objects.filter((object) => isKind(object, CRD) && fieldAt(object, 'spec', 'scope') === 'Cluster');
  const clusterScoped = new Set([...CLUSTER_SCOPED_KINDS, ...definitions.map(kindDefinedBy)]);
  return (object) => !CLUSTER_SCOPED_GROUPS.has(groupOf(object.apiVersion)) && !clusterScoped.has(groupKindOf(object));
}
