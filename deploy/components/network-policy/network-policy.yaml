apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rukpak-provisioners
  namespace: rukpak-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: rukpak-ts
  policyTypes: [Ingress]
  ingress:
    # The content server and the webhook listener authenticate their callers.
    - ports:
        - port: https
        - port: hooks
    # The metrics server does not.
    - ports:
        - port: metrics
      from:
        - namespaceSelector:
            matchLabels:
              metrics: enabled
