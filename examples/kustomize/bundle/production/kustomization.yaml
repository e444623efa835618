apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
replicas:
  - name: hello
    count: 2
configMapGenerator:
  - name: hello
    behavior: merge
    literals:
      - index.html=Hello from an overlay
