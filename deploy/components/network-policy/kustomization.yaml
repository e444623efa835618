# Limits who can reach the provisioners. What they themselves can reach stays open: a source may be anywhere.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
