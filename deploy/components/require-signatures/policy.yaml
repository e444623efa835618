apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rukpak-require-signatures
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [core.rukpak.io]
        apiVersions: ['*']
        operations: [CREATE, UPDATE]
        resources: [bundledeployments, namespacedbundledeployments]
  matchConditions:
    # A deployment from before this policy must still get and lose its finalizer, be suspended, and be uninstalled in any way.
    - name: spec-is-new
      expression: >-
        oldObject == null || [object.spec, oldObject.spec].exists(spec, spec.exists(field,
          !(field in ['suspend', 'deletionPolicy']) &&
          !(field in object.spec && field in oldObject.spec && object.spec[field] == oldObject.spec[field])))
  validations:
    - expression: has(object.spec.verify)
      reason: Forbidden
      message: >-
        this cluster installs only signed bundles: set spec.verify.secret to the name of a Secret with the signers'
        public keys
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rukpak-require-signatures
spec:
  policyName: rukpak-require-signatures
  validationActions: [Deny]
