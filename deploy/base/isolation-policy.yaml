apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rukpak-provisioner-isolation
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [core.rukpak.io]
        apiVersions: ['*']
        operations: [UPDATE]
        resources: [bundles/status, bundledeployments/status, namespacedbundledeployments/status]
  matchConditions:
    # In any namespace, because kustomize does not rewrite CEL when an overlay moves the provisioners.
    - name: is-a-provisioner
      expression: >-
        request.userInfo.username.matches('^system:serviceaccount:[^:]+:core-rukpak-io-(plain|registry|helm|kustomize)$')
  variables:
    - name: provisioner
      expression: request.userInfo.username.split(':')[3]
  validations:
    - expression: oldObject.spec.provisionerClassName == variables.provisioner
      reason: Forbidden
      messageExpression: >-
        'provisioner ' + variables.provisioner + ' may not write the status of an object of class ' +
        oldObject.spec.provisionerClassName
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rukpak-provisioner-isolation
spec:
  policyName: rukpak-provisioner-isolation
  validationActions: [Deny]
