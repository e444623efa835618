# Generated from packages/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bundles.core.rukpak.io
spec:
  group: core.rukpak.io
  scope: Cluster
  names:
    kind: Bundle
    listKind: BundleList
    plural: bundles
    singular: bundle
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
          name: Type
          jsonPath: .spec.source.type
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
        - type: string
          name: Provisioner
          priority: 1
          jsonPath: .spec.provisionerClassName
        - type: string
          name: Resolved Source
          priority: 1
          jsonPath: .status.resolvedSource
      schema:
        openAPIV3Schema:
          description: Content from one source, unpacked once by the provisioner that it names.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: core.rukpak.io/v1alpha1
            kind:
              type: string
              description: Bundle
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 52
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
                          description: An image pull Secret in the system namespace.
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
                                ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)\
                                /([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                                && self.commit != '' ? 1 : 0) + (has(self.semver) && self.semver != '' ? 1 : 0) == 1"
                              message: "must validate one and only one schema (oneOf): set exactly one of branch, tag and commit, or only semver"
                              messageExpression: "['\"spec.source.git.ref\" must validate one and only one schema (oneOf). Found none valid: set
                                exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\" must
                                validate one and only one schema (oneOf). Found 1 valid alternatives: set exactly one of
                                branch, tag and commit, or only semver', '\"spec.source.git.ref\" must validate one and
                                only one schema (oneOf). Found 2 valid alternatives: set exactly one of branch, tag and
                                commit, or only semver', '\"spec.source.git.ref\" must validate one and only one schema
                                (oneOf). Found 3 valid alternatives: set exactly one of branch, tag and commit, or only
                                semver', '\"spec.source.git.ref\" must validate one and only one schema (oneOf). Found 4
                                valid alternatives: set exactly one of branch, tag and commit, or only
                                semver'][(has(self.branch) && self.branch != '' ? 1 : 0) + (has(self.tag) && self.tag !=
                                '' ? 1 : 0) + (has(self.commit) && self.commit != '' ? 1 : 0) + (has(self.semver) &&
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                            description: An immutable ConfigMap in the system namespace.
                          path:
                            type: string
                            maxLength: 512
                            description: "Directory of the bundle that receives the keys as files. Default: the root."
                            x-kubernetes-validations:
                              - rule: "!self.matches('^([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]\
                                  ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]\
                                  +)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                              description: An image pull Secret in the system namespace.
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
                        0) + (has(self.upload) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.helmRepository) ? 1 : 0)
                        + (has(self.catalog) ? 1 : 0) == 1"
                      message: "must validate one and only one schema (oneOf): set exactly one of image, git, configMaps, upload, http,
                        helmRepository, catalog"
                      messageExpression: "['\"spec.source\" must validate one and only one schema (oneOf). Found none valid: set exactly one
                        of image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must
                        validate one and only one schema (oneOf). Found 1 valid alternatives: set exactly one of image,
                        git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\" must validate one and
                        only one schema (oneOf). Found 2 valid alternatives: set exactly one of image, git, configMaps,
                        upload, http, helmRepository, catalog', '\"spec.source\" must validate one and only one schema
                        (oneOf). Found 3 valid alternatives: set exactly one of image, git, configMaps, upload, http,
                        helmRepository, catalog', '\"spec.source\" must validate one and only one schema (oneOf). Found
                        4 valid alternatives: set exactly one of image, git, configMaps, upload, http, helmRepository,
                        catalog', '\"spec.source\" must validate one and only one schema (oneOf). Found 5 valid
                        alternatives: set exactly one of image, git, configMaps, upload, http, helmRepository, catalog',
                        '\"spec.source\" must validate one and only one schema (oneOf). Found 6 valid alternatives: set
                        exactly one of image, git, configMaps, upload, http, helmRepository, catalog', '\"spec.source\"
                        must validate one and only one schema (oneOf). Found 7 valid alternatives: set exactly one of
                        image, git, configMaps, upload, http, helmRepository, catalog'][(has(self.image) ? 1 : 0) +
                        (has(self.git) ? 1 : 0) + (has(self.configMaps) && self.configMaps.size() > 0 ? 1 : 0) +
                        (has(self.upload) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.helmRepository) ? 1 : 0) +
                        (has(self.catalog) ? 1 : 0)]"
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
              description: What to unpack. Immutable.
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: bundle.spec is immutable
            status:
              type: object
              properties:
                phase:
                  type: string
                  maxLength: 63
                  description: Pending, Unpacked or Failing.
                resolvedSource:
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
                          description: An image pull Secret in the system namespace.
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
                                ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)\
                                /([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                                && self.commit != '' ? 1 : 0) + (has(self.semver) && self.semver != '' ? 1 : 0) == 1"
                              message: "must validate one and only one schema (oneOf): set exactly one of branch, tag and commit, or only semver"
                              messageExpression: "['\"spec.source.git.ref\" must validate one and only one schema (oneOf). Found none valid: set
                                exactly one of branch, tag and commit, or only semver', '\"spec.source.git.ref\" must
                                validate one and only one schema (oneOf). Found 1 valid alternatives: set exactly one of
                                branch, tag and commit, or only semver', '\"spec.source.git.ref\" must validate one and
                                only one schema (oneOf). Found 2 valid alternatives: set exactly one of branch, tag and
                                commit, or only semver', '\"spec.source.git.ref\" must validate one and only one schema
                                (oneOf). Found 3 valid alternatives: set exactly one of branch, tag and commit, or only
                                semver', '\"spec.source.git.ref\" must validate one and only one schema (oneOf). Found 4
                                valid alternatives: set exactly one of branch, tag and commit, or only
                                semver'][(has(self.branch) && self.branch != '' ? 1 : 0) + (has(self.tag) && self.tag !=
                                '' ? 1 : 0) + (has(self.commit) && self.commit != '' ? 1 : 0) + (has(self.semver) &&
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                            description: An immutable ConfigMap in the system namespace.
                          path:
                            type: string
                            maxLength: 512
                            description: "Directory of the bundle that receives the keys as files. Default: the root."
                            x-kubernetes-validations:
                              - rule: "!self.matches('^([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]\
                                  ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]\
                                  +)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                              description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                              description: An image pull Secret in the system namespace.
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
                  description: The source, with a tag or branch resolved. Set while Unpacked.
                contentURL:
                  type: string
                  maxLength: 2048
                  description: Where the content is served. Set while Unpacked.
                pin:
                  type: object
                  properties:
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
                              description: An image pull Secret in the system namespace.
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
                                    ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^\
                                    /]+)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                                    && self.commit != '' ? 1 : 0) + (has(self.semver) && self.semver != '' ? 1 : 0) ==
                                    1"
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
                                    (has(self.commit) && self.commit != '' ? 1 : 0) + (has(self.semver) && self.semver
                                    != '' ? 1 : 0)]"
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
                                  description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                                description: An immutable ConfigMap in the system namespace.
                              path:
                                type: string
                                maxLength: 512
                                description: "Directory of the bundle that receives the keys as files. Default: the root."
                                x-kubernetes-validations:
                                  - rule: "!self.matches('^([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]\
                                      ?/|([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)/([.]?/|([^/.][^/]*|[.][^/.][^/]*|[.][.]\
                                      [^/]+)/([.]?/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.]/)*[.][.](/|$)')"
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
                                  description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                                  description: "A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and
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
                                  description: An image pull Secret in the system namespace.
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
                      description: The resolved source that lost content is fetched from.
                    digest:
                      type: string
                      maxLength: 128
                      description: Digest of the files. A later fetch must give the same.
                  required:
                    - source
                  description: What the first successful unpack gave. It never changes.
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
              description: How far unpacking has come.
