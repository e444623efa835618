# No Pod Security level is enforced here: bundles that name no namespace install their workloads in this one.
apiVersion: v1
kind: Namespace
metadata:
  name: rukpak-system
