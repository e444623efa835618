apiVersion: v1
kind: Service
metadata:
  name: core
spec:
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: metrics
      port: 8082
      targetPort: metrics
