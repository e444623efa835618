apiVersion: v1
kind: Service
metadata:
  name: kustomize-provisioner
spec:
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: metrics
      port: 8082
      targetPort: metrics
---
# Apart from the content server, so that an Ingress can expose this alone.
apiVersion: v1
kind: Service
metadata:
  name: kustomize-provisioner-hooks
spec:
  ports:
    - name: hooks
      port: 80
      targetPort: hooks
