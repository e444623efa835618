apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: rukpak-provisioners
  namespace: rukpak-system
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/part-of: rukpak-ts
  endpoints:
    - port: metrics
