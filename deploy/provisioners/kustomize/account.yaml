apiVersion: v1
kind: ServiceAccount
metadata:
  name: core-rukpak-io-kustomize
---
# A bundle may hold any object, RBAC included, so nothing narrower can install every bundle.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: core-rukpak-io-kustomize
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: core-rukpak-io-kustomize
