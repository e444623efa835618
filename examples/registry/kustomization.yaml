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
  - name: hello-registry-manifests
    files:
      - bundle/manifests/greetings.crd.yaml
      - bundle/manifests/hello-operator.clusterserviceversion.yaml
  - name: hello-registry-metadata
    files:
      - bundle/metadata/annotations.yaml
