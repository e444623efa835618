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

/**
 * Gives a namespace to the objects that name none. A custom kind whose CRD is elsewhere is taken to be namespaced:
 * if it is not, kubectl drops the field.
 */
export function withDefaultNamespace(objects: readonly KubeObject[], namespace: string): KubeObject[] {
  const clusterScoped = new Set([
    ...CLUSTER_SCOPED_KINDS,
    ...objects
      .filter((object) => isKind(object, CRD) && fieldAt(object, 'spec', 'scope') === 'Cluster')
      .map((crd) => `${String(fieldAt(crd, 'spec', 'names', 'kind'))}.${String(fieldAt(crd, 'spec', 'group'))}`),
  ]);
  return objects.map((object) => {
    const needsNone = CLUSTER_SCOPED_GROUPS.has(groupOf(object.apiVersion)) || clusterScoped.has(groupKindOf(object));
    return needsNone || object.metadata.namespace ? object : { ...object, metadata: { ...object.metadata, namespace } };
  });
}
