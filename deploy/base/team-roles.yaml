# Kubernetes adds these to its own roles. Whoever has `edit` can already act as any ServiceAccount of the namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rukpak-namespaced-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [core.rukpak.io]
    resources: [namespacedbundledeployments]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rukpak-namespaced-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [core.rukpak.io]
    resources: [namespacedbundledeployments, namespacedbundledeployments/status]
    verbs: [get, list, watch]
