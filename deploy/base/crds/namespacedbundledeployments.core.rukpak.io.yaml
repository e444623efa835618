# Generated from packages/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacedbundledeployments.core.rukpak.io
spec:
  group: core.rukpak.io
  scope: Namespaced
  names:
    kind: NamespacedBundleDeployment
    listKind: NamespacedBundleDeploymentList
    plural: namespacedbundledeployments
    singular: namespacedbundledeployment
    shortNames:
      - nbd
      - nbds
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .spec.provisionerClassName
      additionalPrinterColumns:
        - type: string
          name: Version
          jsonPath: .status.source.version
        - type: string
          name: Install State
          jsonPath: .status.conditions[?(.type=="Installed")].reason
        - type: string
          name: Healthy
          jsonPath: .status.conditions[?(.type=="Healthy")].status
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
        - type: string
          name: Provisioner
          priority: 1
          jsonPath: .spec.provisionerClassName
      schema:
        openAPIV3Schema:
          description: A bundle that is installed in the deployment's own namespace, as one of its ServiceAccounts.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: core.rukpak.io/v1alpha1
            kind:
              type: string
              description: NamespacedBundleDeployment
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 45
            spec:
              type: object
              properties:
                provisionerClassName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  description: ID of the provisioner that installs the bundle. Immutable.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "provisionerClassName is immutable: create a new BundleDeployment instead"
                template:
                  type: object
                  properties:
                    metadata:
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          description: Only changes the Bundle's hash.
                        namespace:
                          type: string
                          maxLength: 253
                          description: Only changes the Bundle's hash.
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels of the Bundle.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Annotations of the Bundle.
                        finalizers:
                          maxItems: 64
                          type: array
                          items:
                            type: string
                            maxLength: 253
                            description: A finalizer.
                          description: Only changes the Bundle's hash.
                      description: Metadata of the generated Bundle.
                    spec:
                      type: object
                      properties:
                        provisionerClassName:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          description: ID of the provisioner that unpacks the Bundle.
                        source:
                          type: object
                          properties:
                            type:
                              type: string
                              maxLength: 63
                              description: "Which member is set: image, git, configMaps, upload, http, helmRepository or catalog."
                            image:
                              type: object
                              properties:
                                ref:
                                  type: string
                                  maxLength: 1024
                                  description: Image reference, by tag or digest. With semver, only the repository.
                                semver:
                                  type: string
                                  maxLength: 256
                                  description: A range of versions. The highest tag in it is used.
                                  x-kubernetes-validations:
                                    - rule: self == '' || self.matches('^ *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *([|][|] *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *)*$')
                                      message: "is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0"
                                pullSecret:
                                  type: string
                                  maxLength: 253
                                  description: An image pull Secret in the same namespace.
                                insecureSkipTLSVerify:
                                  type: boolean
                                  description: Skip the check of the registry's TLS certificate.
                                certificateData:
                                  type: string
                                  maxLength: 262144
                                  description: PEM certificates of further authorities to trust for this registry.
                              required:
                                - ref
                              x-kubernetes-validations:
                                - rule: "!has(self.semver) || self.semver == '' || !self.ref.matches('@|:[^/]*$')"
                                  message: "with semver, ref names only the repository: remove its tag or digest"
                              description: A container image or OCI artifact.
                            git:
                              type: object
                              properties:
                                repository:
                                  type: string
                                  maxLength: 2048
                                  description: "URL of the repository: http, https or ssh."
                                directory:
                                  type: string
                                  maxLength: 512
                                  description: "Directory that is the root of the bundle. Default: the repository root."
                                  x-kubernetes-validations:
                                    - rule: "!self.matches('^([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]\
                                        ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][\
                                        .][^/]+)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
                                      message: 'must stay inside the bundle: remove the "../"'
                                ref:
                                  type: object
                                  properties:
                                    branch:
                                      type: string
                                      maxLength: 1024
                                      description: A branch. Without spec.follow, it is resolved to a commit once.
                                    tag:
                                      type: string
                                      maxLength: 1024
                                      description: A tag. Without spec.follow, it is resolved to a commit once.
                                    commit:
                                      type: string
                                      maxLength: 64
                                      description: A full commit hash.
                                    semver:
                                      type: string
                                      maxLength: 256
                                      description: A range of versions. The highest tag in it is used.
                                      x-kubernetes-validations:
                                        - rule: self == '' || self.matches('^ *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                            +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                            *([|][|] *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                            +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                            *)*$')
                                          message: "is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0"
                                  description: "What to check out: exactly one of branch, tag, commit and semver."
                                  x-kubernetes-validations:
                                    - rule: "(has(self.branch) && self.branch != '' ? 1 : 0) + (has(self.tag) && self.tag != '' ? 1 : 0) + (has(self.commit)
                                        && self.commit != '' ? 1 : 0) + (has(self.semver) && self.semver != '' ? 1 : 0)
                                        == 1"
                                      message: "must validate one and only one schema (oneOf): set exactly one of branch, tag and commit, or only semver"
                                      messageExpression: "['\"spec.source.git.ref\" must validate one and only one schema (oneOf). Found none valid: set
                                        exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\"
                                        must validate one and only one schema (oneOf). Found 1 valid alternatives: set
                                        exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\"
                                        must validate one and only one schema (oneOf). Found 2 valid alternatives: set
                                        exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\"
                                        must validate one and only one schema (oneOf). Found 3 valid alternatives: set
                                        exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\"
                                        must validate one and only one schema (oneOf). Found 4 valid alternatives: set
                                        exactly one of branch, tag and commit, or only semver'][(has(self.branch) &&
                                        self.branch != '' ? 1 : 0) + (has(self.tag) && self.tag != '' ? 1 : 0) +
                                        (has(self.commit) && self.commit != '' ? 1 : 0) + (has(self.semver) &&
                                        self.semver != '' ? 1 : 0)]"
                                submodules:
                                  type: boolean
                                  description: Also fetch the submodules, at the commits that the repository records.
                                auth:
                                  type: object
                                  properties:
                                    secret:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          description: Name of the Secret.
                                      description: "A Secret in the same namespace: keys username and password for HTTP(S), or ssh-privatekey and
                                        ssh-knownhosts for SSH."
                                    insecureSkipVerify:
                                      type: boolean
                                      description: Skip the check of the TLS certificate or SSH host key.
                                  description: How to authenticate to the server.
                              required:
                                - repository
                                - ref
                              description: A git repository.
                            configMaps:
                              maxItems: 256
                              type: array
                              items:
                                type: object
                                properties:
                                  configMap:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 253
                                        description: Name of the ConfigMap.
                                    description: An immutable ConfigMap in the same namespace.
                                  path:
                                    type: string
                                    maxLength: 512
                                    description: "Directory of the bundle that receives the keys as files. Default: the root."
                                    x-kubernetes-validations:
                                      - rule: "!self.matches('^([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]\
                                          ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.\
                                          ][.][^/]+)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
                                        message: 'must stay inside the bundle: remove the "../"'
                                required:
                                  - configMap
                                description: One ConfigMap and its place in the bundle.
                              description: ConfigMaps whose keys become files.
                            upload:
                              type: object
                              properties: {}
                              description: Content sent later, by rukpakctl run or an HTTP PUT.
                            http:
                              type: object
                              properties:
                                url:
                                  type: string
                                  maxLength: 8192
                                  description: URL of a gzipped tar archive.
                                digest:
                                  type: string
                                  maxLength: 128
                                  description: The SHA-256 that the archive must have, as sha256:<hex>.
                                  x-kubernetes-validations:
                                    - rule: self == '' || self.matches('^sha256:[0-9a-fA-F]{64}$')
                                      message: "must be sha256: and 64 hexadecimal digits"
                                auth:
                                  type: object
                                  properties:
                                    secret:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          description: Name of the Secret.
                                      description: "A Secret in the same namespace: keys username and password for HTTP(S), or ssh-privatekey and
                                        ssh-knownhosts for SSH."
                                    insecureSkipVerify:
                                      type: boolean
                                      description: Skip the check of the TLS certificate or SSH host key.
                                  description: How to authenticate to the server.
                              required:
                                - url
                              description: An archive on a web server.
                            helmRepository:
                              type: object
                              properties:
                                url:
                                  type: string
                                  maxLength: 2048
                                  description: "URL of the repository: http or https for one with an index.yaml, or oci."
                                  x-kubernetes-validations:
                                    - rule: self.matches('^(?i:https?|oci)://.')
                                      message: must begin with http://, https:// or oci://
                                chart:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  description: The chart's name.
                                version:
                                  type: string
                                  maxLength: 256
                                  description: "A version, or a range whose highest version is used. Default: the highest that is no prerelease."
                                  x-kubernetes-validations:
                                    - rule: self == '' || self.matches('^ *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *([|][|] *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *)*$')
                                      message: "is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0"
                                digest:
                                  type: string
                                  maxLength: 128
                                  description: The SHA-256 that the chart's archive, or in a registry its manifest, must have.
                                  x-kubernetes-validations:
                                    - rule: self == '' || self.matches('^sha256:[0-9a-fA-F]{64}$')
                                      message: "must be sha256: and 64 hexadecimal digits"
                                auth:
                                  type: object
                                  properties:
                                    secret:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                          description: Name of the Secret.
                                      description: "A Secret in the same namespace: keys username and password for HTTP(S), or ssh-privatekey and
                                        ssh-knownhosts for SSH."
                                    insecureSkipVerify:
                                      type: boolean
                                      description: Skip the check of the TLS certificate or SSH host key.
                                  description: How to authenticate to the server.
                                passCredentials:
                                  type: boolean
                                  description: Send the credentials also to another host that the index names for the chart.
                              required:
                                - url
                                - chart
                              description: A chart in a Helm repository.
                            catalog:
                              type: object
                              properties:
                                image:
                                  type: object
                                  properties:
                                    ref:
                                      type: string
                                      maxLength: 1024
                                      description: Image reference, by tag or digest. With semver, only the repository.
                                    semver:
                                      type: string
                                      maxLength: 256
                                      description: A range of versions. The highest tag in it is used.
                                      x-kubernetes-validations:
                                        - rule: self == '' || self.matches('^ *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                            +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                            *([|][|] *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                            +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                            *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                            +-
                                            +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                            *)*$')
                                          message: "is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0"
                                    pullSecret:
                                      type: string
                                      maxLength: 253
                                      description: An image pull Secret in the same namespace.
                                    insecureSkipTLSVerify:
                                      type: boolean
                                      description: Skip the check of the registry's TLS certificate.
                                    certificateData:
                                      type: string
                                      maxLength: 262144
                                      description: PEM certificates of further authorities to trust for this registry.
                                  required:
                                    - ref
                                  x-kubernetes-validations:
                                    - rule: "!has(self.semver) || self.semver == '' || !self.ref.matches('@|:[^/]*$')"
                                      message: "with semver, ref names only the repository: remove its tag or digest"
                                  description: The catalog's image. Its pull Secret and TLS settings serve for the bundles' images too.
                                package:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  description: The operator's package.
                                channel:
                                  type: string
                                  maxLength: 253
                                  description: "Default: the package's default channel."
                                version:
                                  type: string
                                  maxLength: 256
                                  description: "A version, or a range whose best version is used. Default: the channel's head."
                                  x-kubernetes-validations:
                                    - rule: self == '' || self.matches('^ *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *([|][|] *(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?)((
                                        +| *, *)(((!=|>=|=>|<=|=<|~>|[=<>~^])
                                        *)?v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?|v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?
                                        +-
                                        +v?([0-9]+|[xX*])([.]([0-9]+|[xX*])){0,2}(-[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?([+][0-9A-Za-z-]+([.][0-9A-Za-z-]+)*)?))*
                                        *)*$')
                                      message: "is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0"
                              required:
                                - image
                                - package
                              description: An operator in an OLM catalog, for the registry provisioner.
                          required:
                            - type
                          x-kubernetes-validations:
                            - rule: "(has(self.image) ? 1 : 0) + (has(self.git) ? 1 : 0) + (has(self.configMaps) && self.configMaps.size() > 0 ? 1 :
                                0) + (has(self.upload) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.helmRepository) ?
                                1 : 0) + (has(self.catalog) ? 1 : 0) == 1"
                              message: "must validate one and only one schema (oneOf): set exactly one of image, git, configMaps, upload, http,
                                helmRepository, catalog"
                              messageExpression: "['\"spec.source\" must validate one and only one schema (oneOf). Found none valid: set exactly one
                                of image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 1 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 2 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 3 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 4 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 5 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 6 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                                validate one and only one schema (oneOf). Found 7 valid alternatives: set exactly one of
                                image, git, configMaps, upload, http, helmRepository, catalog'][(has(self.image) ? 1 :
                                0) + (has(self.git) ? 1 : 0) + (has(self.configMaps) && self.configMaps.size() > 0 ? 1 :
                                0) + (has(self.upload) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.helmRepository) ?
                                1 : 0) + (has(self.catalog) ? 1 : 0)]"
                            - rule: self.type != 'image' || has(self.image)
                              message: bundle.spec.source.image must be set for source type "image"
                            - rule: self.type != 'git' || has(self.git)
                              message: bundle.spec.source.git must be set for source type "git"
                            - rule: self.type != 'configMaps' || has(self.configMaps) && self.configMaps.size() > 0
                              message: bundle.spec.source.configmaps must be set for source type "configmaps"
                            - rule: self.type != 'upload' || has(self.upload)
                              message: bundle.spec.source.upload must be set for source type "upload"
                            - rule: self.type != 'http' || has(self.http)
                              message: bundle.spec.source.http must be set for source type "http"
                            - rule: self.type != 'helmRepository' || has(self.helmRepository)
                              message: bundle.spec.source.helmRepository must be set for source type "helmRepository"
                            - rule: self.type != 'catalog' || has(self.catalog)
                              message: bundle.spec.source.catalog must be set for source type "catalog"
                          description: Where the content comes from.
                      required:
                        - provisionerClassName
                        - source
                      description: Spec of the generated Bundle.
                  required:
                    - spec
                  description: The Bundle to install. A change makes a new Bundle and upgrades to it.
                config:
                  type: object
                  description: "Settings for the format. Helm: values, valuesFrom, valuesFiles, releaseName. Kustomize: path. Registry:
                    watchNamespace, deploymentConfig, certificateProvider."
                  x-kubernetes-preserve-unknown-fields: true
                suspend:
                  type: boolean
                  description: Stop upgrades and repair. Health is still reported.
                deletionPolicy:
                  type: string
                  enum:
                    - Delete
                    - Orphan
                    - Purge
                  description: What deleting the deployment does. Delete (default) keeps objects that hold data, Orphan keeps everything,
                    Purge also deletes what Delete keeps.
                adopt:
                  type: boolean
                  description: Take over existing objects that no other deployment owns.
                serviceAccount:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: Name of the ServiceAccount.
                  required:
                    - name
                  description: An account of the same namespace. The deployment can do only what that account may do.
                dependsOn:
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 45
                        description: Name of a NamespacedBundleDeployment.
                    required:
                      - name
                    description: A dependency.
                  description: Deployments of the same namespace that must be Installed and Healthy before an install or upgrade.
                ignoreDifferences:
                  maxItems: 128
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        type: string
                        maxLength: 253
                        description: 'API group, "" for the core group. Default: any.'
                      kind:
                        type: string
                        maxLength: 63
                        description: "Kind. Default: any."
                      name:
                        type: string
                        maxLength: 253
                        description: "Name. Default: any."
                      namespace:
                        type: string
                        maxLength: 63
                        description: "Namespace. Default: any."
                      jsonPointers:
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          maxLength: 1024
                          pattern: ^\/
                          description: A JSON pointer, such as /spec/replicas.
                        description: The fields to leave alone.
                    required:
                      - jsonPointers
                    description: Some fields of some objects.
                  description: Fields that repair leaves alone.
                rollback:
                  type: object
                  properties:
                    unhealthyAfter:
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                      description: Go back if an upgrade is not Healthy at the end of this duration, such as 5m.
                  description: When to go back to the last good revision, besides an upgrade that cannot be applied.
                follow:
                  type: object
                  properties:
                    interval:
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                      description: "How often to look, such as 30s or 1h. At least 1s. Default: 5m."
                      x-kubernetes-validations:
                        - rule: duration(self) >= duration('1s')
                          message: "must be at least 1s: write it like 30s, 5m or 1h"
                    webhookSecret:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A Secret in the same namespace with the key token. A call to /hooks/<namespace>/<its name> that is signed
                        with that token makes the provisioner look at once.
                  description: "Look at the source again and again, and upgrade to what it offers. Default: it is resolved once."
                verify:
                  type: object
                  properties:
                    secret:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A Secret in the same namespace. Every entry is a public key, in PEM, OpenPGP or SSH form, but for an
                        optional trusted_root.json.
                    identities:
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          issuer:
                            type: string
                            minLength: 1
                            maxLength: 1024
                            description: The OIDC issuer. With ^ in front, a regular expression that all of it matches.
                          subject:
                            type: string
                            minLength: 1
                            maxLength: 1024
                            description: The certificate's email address or URI, or such a regular expression.
                        required:
                          - issuer
                          - subject
                        description: A signer without a key.
                      description: Whose keyless Sigstore signatures count. They need trusted_root.json in the Secret.
                  required:
                    - secret
                  description: "Install only what one of these keys or identities has signed. Default: no signature is checked."
                approval:
                  type: string
                  enum:
                    - Never
                    - WhenRisky
                    - Always
                  description: "Whether an upgrade waits until somebody approves its plan: Never (default), WhenRisky or Always."
                patches:
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      target:
                        type: object
                        properties:
                          group:
                            type: string
                            maxLength: 253
                            description: 'API group, "" for the core group. Default: any.'
                          version:
                            type: string
                            maxLength: 63
                            description: "API version, such as v1. Default: any."
                          kind:
                            type: string
                            maxLength: 63
                            description: "Kind. Default: any."
                          name:
                            type: string
                            maxLength: 253
                            description: "Name, or a regular expression that the whole name matches. Default: any."
                          namespace:
                            type: string
                            maxLength: 253
                            description: "Namespace, or such a regular expression. Default: any."
                          labelSelector:
                            type: string
                            maxLength: 1024
                            description: A label selector, such as app=shop,tier!=cache.
                          annotationSelector:
                            type: string
                            maxLength: 1024
                            description: The same, over annotations.
                        description: "The objects to patch. Default: the one that the patch names by its kind and name."
                      patch:
                        type: string
                        minLength: 1
                        maxLength: 262144
                        description: YAML or JSON. A mapping is merged into the object as kustomize merges it, and a list is a JSON patch.
                    required:
                      - patch
                    description: A change to some of the objects.
                  description: Changes to the rendered objects, made in this order.
                syncWaves:
                  type: boolean
                  description: "Honour Argo CD's wave and hook annotations. Default: true for kustomize, else false."
                healthChecks:
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        type: string
                        maxLength: 253
                        description: "API group. Default: the core group."
                      kind:
                        type: string
                        maxLength: 63
                        description: "Kind. Default: every kind of the group."
                      healthy:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A CEL expression that is true when the object is healthy.
                      failed:
                        type: string
                        maxLength: 4096
                        description: A CEL expression that is true when the object has failed. It is tried first.
                    required:
                      - healthy
                    description: How to judge the objects of one kind.
                  description: Rules that replace the built-in ones for a kind.
              required:
                - provisionerClassName
                - template
                - serviceAccount
              description: What to install, and how. Every Secret and ConfigMap that it names is in the deployment's own namespace.
              x-kubernetes-validations:
                - rule: self.provisionerClassName == self.template.spec.provisionerClassName
                  message: give spec.provisionerClassName and spec.template.spec.provisionerClassName the same value
            status:
              type: object
              properties:
                activeBundle:
                  type: string
                  maxLength: 253
                  description: The Bundle whose objects are installed.
                source:
                  type: object
                  properties:
                    version:
                      type: string
                      maxLength: 1024
                      description: Its tag, branch or chart version.
                    revision:
                      type: string
                      maxLength: 256
                      description: Its commit or digest.
                    signer:
                      type: string
                      maxLength: 4096
                      description: The key or identity that has signed it, if spec.verify is set and accepts that.
                    newerVersion:
                      type: string
                      maxLength: 1024
                      description: The highest version that the source offers, if that is outside the range.
                    package:
                      type: string
                      maxLength: 253
                      description: "For a catalog: the package."
                    path:
                      maxItems: 10001
                      type: array
                      items:
                        type: string
                        maxLength: 256
                        description: A version.
                      description: "For a catalog: the versions that the current or the last upgrade goes through, from its start."
                    requires:
                      maxItems: 200
                      type: array
                      items:
                        type: object
                        description: A package, an API or a constraint.
                        x-kubernetes-preserve-unknown-fields: true
                      description: "For a catalog: what the running version depends on."
                  description: What runs.
                pending:
                  type: object
                  properties:
                    id:
                      type: string
                      maxLength: 64
                      description: Setting the annotation core.rukpak.io/approved to this lets the plan go ahead.
                    version:
                      type: string
                      maxLength: 1024
                      description: The tag, chart version, commit or digest that it would install.
                    summary:
                      type: string
                      maxLength: 1024
                      description: How many objects it would change, and how.
                    risks:
                      maxItems: 100
                      type: array
                      items:
                        type: string
                        maxLength: 1024
                        description: What it would do to one object.
                      description: What makes the plan risky.
                  required:
                    - id
                    - summary
                  description: The plan that waits for approval.
                lastHandledReconcile:
                  type: string
                  description: The value of the annotation core.rukpak.io/reconcile that was last acted on.
                lastHandledRollback:
                  type: string
                  description: The value of the annotation core.rukpak.io/rollback-to that was last acted on.
                observedFields:
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    maxLength: 64
                    description: A field, such as follow.
                  description: The fields of the spec that the provisioner has acted on, and that an earlier release would not know.
                conditions:
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: Why, as one CamelCase word.
                      message:
                        type: string
                        maxLength: 32768
                        description: Why, in words, and what to do.
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                      observedGeneration:
                        type: integer
                        minimum: 0
                        description: The metadata.generation that the condition describes.
                        format: int64
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    description: One aspect of the current state.
                  description: The current state, one aspect each.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  minimum: 0
                  description: The metadata.generation that the provisioner last saw.
                  format: int64
              description: What is installed, and its health.
              default:
                conditions:
                  - type: Installed
                    status: Unknown
                    reason: WaitingForProvisioner
                    message: No provisioner has claimed this deployment. Check spec.provisionerClassName, and that its provisioner is
                      running.
                    lastTransitionTime: "1970-01-01T00:00:00Z"
                    observedGeneration: 0
