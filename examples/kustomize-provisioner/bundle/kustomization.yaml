configMapGenerator:
  - name: hello
    literals:
      - greeting=Hello from kustomize
