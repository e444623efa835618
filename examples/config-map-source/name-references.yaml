nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: BundleDeployment
        path: spec/template/spec/source/configMaps/configMap/name
