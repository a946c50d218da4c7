apiVersion: v1
kind: ServiceAccount
metadata:
  name: namesrv-operator
