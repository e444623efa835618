# Bind these to whoever downloads or uploads bundle content.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bundle-reader
rules:
  - nonResourceURLs: [/bundles/*]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bundle-uploader
rules:
  - nonResourceURLs: [/uploads/*]
    verbs: [get, update]
