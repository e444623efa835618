apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: hello-operator.v0.1.0
spec:
  displayName: Hello Operator
  description: Shows the shape of an operator bundle. Its container only sleeps.
  version: 0.1.0
  installModes:
    - { type: AllNamespaces, supported: true }
    - { type: OwnNamespace, supported: true }
    - { type: SingleNamespace, supported: true }
    - { type: MultiNamespace, supported: false }
  customresourcedefinitions:
    owned:
      - { name: greetings.hello.example.com, kind: Greeting, version: v1 }
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: hello-operator
          rules:
            - apiGroups: [hello.example.com]
              resources: [greetings]
              verbs: [get, list, watch]
      deployments:
        - name: hello-operator
          spec:
            selector:
              matchLabels:
                app: hello-operator
            template:
              metadata:
                labels:
                  app: hello-operator
              spec:
                serviceAccountName: hello-operator
                containers:
                  - name: operator
                    image: busybox:1.37
                    command: [sleep, infinity]
