apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: rukpak-service-names
replacements:
  - source:
      kind: Certificate
      name: rukpak-ca
      fieldPath: metadata.namespace
    targets:
      - select:
          kind: Certificate
          labelSelector: app.kubernetes.io/component=content-server
        fieldPaths:
          - spec.dnsNames.0
          - spec.dnsNames.1
        options:
          delimiter: .
          index: 1
