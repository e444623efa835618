apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-env
spec:
  provisionerClassName: example-env
  installNamespace: hello-env
  template:
    spec:
      provisionerClassName: example-env
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-env
