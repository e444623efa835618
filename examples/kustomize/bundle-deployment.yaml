apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-kustomize
spec:
  provisionerClassName: core-rukpak-io-kustomize
  installNamespace: hello-kustomize
  config:
    path: production
  template:
    spec:
      provisionerClassName: core-rukpak-io-kustomize
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-kustomize-base
            path: base
          - configMap:
              name: hello-kustomize-production
            path: production
