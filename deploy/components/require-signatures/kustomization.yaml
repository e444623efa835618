# Refuses a deployment that does not set spec.verify. See docs/signatures.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - policy.yaml
