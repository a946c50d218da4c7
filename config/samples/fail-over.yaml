# Name servers with the controller, and a master and a slave that it fails over. Apply it in place of minimal.yaml and
# broker.yaml. It needs a default StorageClass: a broker's identity is on its disk, with its messages.
#
#   kubectl exec demo-0 -- /nameserver controller
apiVersion: namesrv.dev/v1alpha1
kind: NameServer
metadata:
  name: demo
spec:
  controller: {}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: broker-a
data:
  broker.conf: |
    brokerClusterName=DefaultCluster
    brokerName=broker-a
    storePathRootDir=/store
    mappedFileSizeCommitLog=16777216
    timerWheelEnable=false
    brokerFastFailureEnable=false

    # Both pods start alike, and the controller gives each its id and its role.
    enableControllerMode=true
    brokerId=-1
    brokerRole=SLAVE

    # SEND_OK means that both brokers have the message, so sends fail while either is away.
    # Leave allAckInSyncStateSet off: it overrides inSyncReplicas, and lets a deposed master acknowledge alone.
    totalReplicas=2
    inSyncReplicas=2
    minInSyncReplicas=2
    flushDiskType=SYNC_FLUSH
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker-a
spec:
  serviceName: broker-a
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: broker-a}
  template:
    metadata:
      labels: {app: broker-a}
    spec:
      terminationGracePeriodSeconds: 240 # for its turn, its drain and its stop
      securityContext:
        runAsNonRoot: true
        runAsUser: 3000 # the image names its user only in words; on OpenShift, remove this and fsGroup
        fsGroup: 3000
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: broker-a}
      initContainers:
        - name: copy-nameserver # for the hook below
          image: localhost/namesrv-operator:0.2.0 # the operator's image
          command: [/nameserver, copy, /tools/nameserver]
          volumeMounts:
            - {name: tools, mountPath: /tools}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: broker
          image: apache/rocketmq:5.5.0
          command:
            - sh
            - -c
            # A broker takes controllerAddr only from its file.
            # mqbroker does not pass SIGTERM on to the JVM. So signal every process, and wait for the JVM's output to end.
            - |
              { cat /etc/broker/broker.conf; echo "controllerAddr=$CONTROLLER_ADDR"; } >/store/broker.conf
              trap 'trap "" TERM; kill 0; wait; exit 0' TERM
              sh mqbroker -c /store/broker.conf | (trap '' TERM; cat) &
              wait
              exit 1
          envFrom:
            - configMapRef: {name: demo-addresses}
          env:
            # Named, so that a pod waits for the key if the controller is not on yet.
            - name: CONTROLLER_ADDR
              valueFrom: {configMapKeyRef: {name: demo-addresses, key: CONTROLLER_ADDR}}
            - {name: JAVA_OPT_EXT, value: -Xms256m -Xmx512m -Duser.home=/store}
          lifecycle:
            preStop: # Steers producers away before the broker is signalled, and hands a master's office to its slave.
              exec: {command: [/tools/nameserver, drain, --self]}
          readinessProbe:
            tcpSocket: {port: 10911}
            periodSeconds: 2
          volumeMounts:
            - {name: config, mountPath: /etc/broker}
            - {name: store, mountPath: /store}
            - {name: tools, mountPath: /tools, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: tools
          emptyDir: {}
        - name: config
          configMap: {name: broker-a}
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
