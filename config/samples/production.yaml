# A locked-down set for applications in another namespace. It needs two Secrets beside it:
#   rocketmq-tls          of type kubernetes.io/tls, as cert-manager makes them
#   rocketmq-credentials  with the key credentials.yaml (see docs/security.md)
# and: kubectl label namespace orders namesrv.dev/accept-addresses=true
apiVersion: namesrv.dev/v1alpha1
kind: NameServer
metadata:
  name: rocketmq
spec:
  replicas: 3
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}
  scheduling:
    topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor # so that a drained node's replica may go elsewhere
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
  labels:
    team: messaging
  config:
    logFormat: json
    supportActingMaster: "true"
  copyAddressesTo: [orders]
  tls:
    secretName: rocketmq-tls
    mode: Enforcing # Permissive while brokers and clients move over
  credentials:
    secretName: rocketmq-credentials
    mode: Enforce # Audit first, to see who would be refused
  networkPolicy:
    monitoring:
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: monitoring}
