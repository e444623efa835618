# A starting point for your own overlay: another namespace, and every optional component.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: platform
resources:
  - ../../default
components:
  - ../../components/network-policy
  - ../../components/service-monitor
  - ../../components/alerts
  - ../../components/cert-manager
transformers:
  - ../../components/cert-manager/service-names
