# Three replicas with production defaults. Brokers and clients read the ConfigMap demo-addresses.
apiVersion: namesrv.dev/v1alpha1
kind: NameServer
metadata:
  name: demo
spec: {}
