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
  - name: hello-kustomize-base
    files:
      - bundle/base/kustomization.yaml
      - bundle/base/server.yaml
  - name: hello-kustomize-production
    files:
      - bundle/production/kustomization.yaml
