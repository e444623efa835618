# Needs ../../base, and leaves it out so that deleting this provisioner deletes nothing else.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rukpak-system
resources:
  - account.yaml
  - deployment.yaml
  - service.yaml
labels:
  - pairs:
      app.kubernetes.io/name: kustomize-provisioner
      app.kubernetes.io/part-of: rukpak-ts
    includeSelectors: true
images:
  - name: kustomize-provisioner
    newName: localhost/rukpak-ts/kustomize-provisioner
    newTag: 0.1.0
