# Alerts for the Prometheus Operator, and a dashboard for Grafana's sidecar. Goes with ../service-monitor.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rules.yaml
configMapGenerator:
  - name: rukpak-dashboard
    namespace: rukpak-system
    files:
      - rukpak.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: '1'
