# A stock broker that follows the address list of minimal.yaml live, through the sidecar.
# It is for trying things out: its messages go with its pod.
apiVersion: v1
kind: ConfigMap
metadata:
  name: broker-b
data:
  broker.conf: |
    brokerClusterName=DefaultCluster
    brokerName=broker-b
    storePathRootDir=/store
    mappedFileSizeCommitLog=16777216
    timerWheelEnable=false
    brokerFastFailureEnable=false
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker-b
spec:
  serviceName: broker-b
  selector:
    matchLabels: {app: broker-b}
  template:
    metadata:
      labels: {app: broker-b}
    spec:
      terminationGracePeriodSeconds: 240 # for its turn, its drain and its stop
      securityContext:
        runAsNonRoot: true
        runAsUser: 3000 # the image names its user only in words; on OpenShift, remove this and fsGroup
        fsGroup: 3000
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: copy-nameserver # for the hook below
          image: localhost/namesrv-operator:0.2.0 # the operator's image
          command: [/nameserver, copy, /tools/nameserver]
          volumeMounts:
            - {name: tools, mountPath: /tools}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        - name: namesrv-sidecar
          image: localhost/namesrv-operator:0.2.0 # the operator's image
          restartPolicy: Always # starts before the container below, and stops after it
          command: [/nameserver, sidecar, --addressFile=/etc/namesrv/NAMESRV_ADDR]
          startupProbe:
            exec: {command: [/nameserver, sidecar, --probe]}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          volumeMounts:
            - {name: addresses, mountPath: /etc/namesrv, readOnly: true} # no subPath: that is never updated
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
      containers:
        - name: broker
          image: apache/rocketmq:5.5.0
          command:
            - sh
            - -c
            # mqbroker does not pass SIGTERM on to the JVM. So signal every process, and wait for the JVM's output to end.
            - |
              trap 'trap "" TERM; kill 0; wait; exit 0' TERM
              sh mqbroker -c /etc/broker/broker.conf | (trap '' TERM; cat) &
              wait
              exit 1
          env:
            - {name: NAMESRV_ADDR, value: "127.0.0.1:9876"}
            - {name: JAVA_OPT_EXT, value: -Xms256m -Xmx512m -Duser.home=/store}
          lifecycle:
            preStop: # Steers producers away before the broker is signalled.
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
          configMap: {name: broker-b}
        - name: store
          emptyDir: {}
        - name: addresses
          configMap: {name: demo-addresses}
