# What every provisioner needs. Deleting the CRDs deletes every BundleDeployment.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crds/bundles.core.rukpak.io.yaml
  - crds/bundledeployments.core.rukpak.io.yaml
  - crds/namespacedbundledeployments.core.rukpak.io.yaml
  - isolation-policy.yaml
  - content-roles.yaml
  - team-roles.yaml
