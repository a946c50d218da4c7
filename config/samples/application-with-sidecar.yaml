# An application that follows the address list of minimal.yaml live, through the sidecar.
# Here the application is mqadmin, which lists the brokers twice a minute: put your own image in its place.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: application
spec:
  selector:
    matchLabels: {app: application}
  template:
    metadata:
      labels: {app: application}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 3000 # the image names its user only in words; on OpenShift, remove this and fsGroup
        fsGroup: 3000
        seccompProfile: {type: RuntimeDefault}
      initContainers:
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
        - name: application
          image: apache/rocketmq:5.5.0
          command: [sh, -c, "trap exit TERM; while true; do sh mqadmin clusterList; sleep 30 & wait; done"]
          env:
            - {name: NAMESRV_ADDR, value: "127.0.0.1:9876"}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: addresses
          configMap: {name: demo-addresses}
