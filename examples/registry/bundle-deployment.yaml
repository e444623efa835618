apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-registry
spec:
  provisionerClassName: core-rukpak-io-registry
  installNamespace: hello-registry
  template:
    spec:
      provisionerClassName: core-rukpak-io-registry
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-registry-manifests
            path: manifests
          - configMap:
              name: hello-registry-metadata
            path: metadata
