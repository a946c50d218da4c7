# A stock broker that finds the name servers of minimal.yaml through envFrom.
# It is for trying things out: its messages go with its pod.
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
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker-a
spec:
  serviceName: broker-a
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
            # mqbroker does not pass SIGTERM on to the JVM. So signal every process, and wait for the JVM's output to end.
            - |
              trap 'trap "" TERM; kill 0; wait; exit 0' TERM
              sh mqbroker -c /etc/broker/broker.conf | (trap '' TERM; cat) &
              wait
              exit 1
          envFrom:
            - configMapRef: {name: demo-addresses}
          env:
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
          configMap: {name: broker-a}
        - name: store
          emptyDir: {}
