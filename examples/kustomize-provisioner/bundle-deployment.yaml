apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-kustomize
spec:
  provisionerClassName: example-kustomize
  installNamespace: hello-kustomize
  template:
    spec:
      provisionerClassName: example-kustomize
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-kustomize
