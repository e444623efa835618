# localhost is the name under which rukpakctl reaches a provisioner, through a port-forward.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: plain-provisioner
  namespace: rukpak-system
  labels:
    app.kubernetes.io/component: content-server
spec:
  secretName: plain-provisioner-tls
  secretTemplate:
    labels:
      core.rukpak.io/store: tls
  dnsNames:
    - core.rukpak-system.svc
    - core.rukpak-system.svc.cluster.local
    - localhost
  issuerRef:
    name: rukpak-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: registry-provisioner
  namespace: rukpak-system
  labels:
    app.kubernetes.io/component: content-server
spec:
  secretName: registry-provisioner-tls
  secretTemplate:
    labels:
      core.rukpak.io/store: tls
  dnsNames:
    - registry-provisioner.rukpak-system.svc
    - registry-provisioner.rukpak-system.svc.cluster.local
    - localhost
  issuerRef:
    name: rukpak-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: helm-provisioner
  namespace: rukpak-system
  labels:
    app.kubernetes.io/component: content-server
spec:
  secretName: helm-provisioner-tls
  secretTemplate:
    labels:
      core.rukpak.io/store: tls
  dnsNames:
    - helm-provisioner.rukpak-system.svc
    - helm-provisioner.rukpak-system.svc.cluster.local
    - localhost
  issuerRef:
    name: rukpak-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kustomize-provisioner
  namespace: rukpak-system
  labels:
    app.kubernetes.io/component: content-server
spec:
  secretName: kustomize-provisioner-tls
  secretTemplate:
    labels:
      core.rukpak.io/store: tls
  dnsNames:
    - kustomize-provisioner.rukpak-system.svc
    - kustomize-provisioner.rukpak-system.svc.cluster.local
    - localhost
  issuerRef:
    name: rukpak-ca
