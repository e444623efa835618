# Writes an overlay's namespace into the certificates' DNS names. The component cannot: kustomize applies `namespace`
# after components, and before transformers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replacement.yaml
