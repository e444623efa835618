apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-plain
spec:
  provisionerClassName: core-rukpak-io-plain
  installNamespace: hello-plain
  template:
    spec:
      provisionerClassName: core-rukpak-io-plain
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-plain
            path: manifests
