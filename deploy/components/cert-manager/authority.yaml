apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: rukpak-self-signed
  namespace: rukpak-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: rukpak-ca
  namespace: rukpak-system
spec:
  isCA: true
  commonName: rukpak-ca
  duration: 87600h
  secretName: rukpak-ca
  # No BundleDeployment may name a Secret with this label.
  secretTemplate:
    labels:
      core.rukpak.io/store: tls
  issuerRef:
    name: rukpak-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: rukpak-ca
  namespace: rukpak-system
spec:
  ca:
    secretName: rukpak-ca
