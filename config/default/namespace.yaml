apiVersion: v1
kind: Namespace
metadata:
  name: namesrv-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
