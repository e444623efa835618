apiVersion: v1
kind: Service
metadata:
  name: helm-provisioner
spec:
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: metrics
      port: 8082
      targetPort: metrics
