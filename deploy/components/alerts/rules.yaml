# Every alert drops the labels of the Pod and the reason, so that neither a new leader nor a new reason starts its wait again.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: rukpak
  namespace: rukpak-system
spec:
  groups:
    - name: rukpak-deployments
      rules:
        - alert: RukpakNotInstalled
          expr: |
            max by (job, name) (
              rukpak_bundledeployment_condition{type="Installed", status!="True"}
              or rukpak_bundledeployment_condition{type="HasValidBundle", status="False"}
            )
            unless max by (job, name) (rukpak_bundledeployment_condition{reason=~"Suspended|AwaitingApproval"})
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The deployment {{ $labels.name }} has not installed what its spec asks for.
            runbook_url: docs/monitoring.md#rukpaknotinstalled
        - alert: RukpakUnhealthy
          expr: |
            max by (job, name) (rukpak_bundledeployment_condition{type="Healthy", status="False", reason="Unhealthy"})
            unless max by (job, name) (rukpak_bundledeployment_condition{reason="Suspended"})
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The objects of the deployment {{ $labels.name }} are not healthy.
            runbook_url: docs/monitoring.md#rukpakunhealthy
        - alert: RukpakSourceFailing
          expr: |
            max by (job, name) (rukpak_bundledeployment_condition{type="SourceResolved", status="False"})
            unless max by (job, name) (rukpak_bundledeployment_condition{reason="Suspended"})
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: The deployment {{ $labels.name }} gets no new versions from its source.
            runbook_url: docs/monitoring.md#rukpaksourcefailing
        - alert: RukpakApprovalWaiting
          expr: |
            max by (job, name) (rukpak_bundledeployment_pending_plan)
            unless max by (job, name) (rukpak_bundledeployment_condition{reason="Suspended"})
          for: 1d
          labels:
            severity: info
          annotations:
            summary: The deployment {{ $labels.name }} has waited a day for approval.
            runbook_url: docs/monitoring.md#rukpakapprovalwaiting
    - name: rukpak-provisioners
      rules:
        - alert: RukpakNoLeader
          # A provisioner without Pods serves no metric, so it is known by those of the last day.
          expr: |
            max by (job, name) (max_over_time(leader_election_master_status{name=~"core-rukpak-io-.*"}[1d]))
            unless max by (job, name) (leader_election_master_status) == 1
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No process holds the Lease {{ $labels.name }}, so its deployments are neither upgraded nor repaired.
            runbook_url: docs/monitoring.md#rukpaknoleader
        - alert: RukpakQueueStuck
          # A standby queues work too, and rightly does none of it.
          expr: |
            max by (job, controller) (
              label_replace(workqueue_depth > 0, "controller", "$1", "name", "(.*)")
              and on (job, instance) leader_election_master_status{name=~"core-rukpak-io-.*"} == 1
              unless on (job, instance, controller) increase(controller_runtime_reconcile_total[5m]) > 0
            )
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: The {{ $labels.controller }} queue of {{ $labels.job }} has work, and finishes none.
            runbook_url: docs/monitoring.md#rukpakqueuestuck
