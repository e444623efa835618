apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rukpak-system
resources:
  - bundle-deployment.yaml
components:
  - ../config-map-source
generatorOptions:
  immutable: true
configMapGenerator:
  - name: hello-helm-chart
    files:
      - bundle/Chart.yaml
      - bundle/values.yaml
  - name: hello-helm-templates
    files:
      - bundle/templates/page.yaml
      - bundle/templates/server.yaml
