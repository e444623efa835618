# Serving certificates from cert-manager. In another namespace, also list ./service-names under `transformers`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - authority.yaml
  - certificates.yaml
