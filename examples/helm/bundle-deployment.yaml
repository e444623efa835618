apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata:
  name: hello-helm
spec:
  provisionerClassName: core-rukpak-io-helm
  installNamespace: hello-helm
  config:
    values: |
      greeting: Hello from a Helm chart
  template:
    spec:
      provisionerClassName: core-rukpak-io-helm
      source:
        type: configMaps
        configMaps:
          - configMap:
              name: hello-helm-chart
          - configMap:
              name: hello-helm-templates
            path: templates
