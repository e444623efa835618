# Lets a kustomization carry a bundle in generated ConfigMaps. Their names end in a hash of their content, so editing a
# file changes the BundleDeployment's template, and the next `kubectl apply -k` is an upgrade.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
  - name-references.yaml
