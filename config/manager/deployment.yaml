apiVersion: apps/v1
kind: Deployment
metadata:
  name: namesrv-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: namesrv-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: namesrv-operator
    spec:
      serviceAccountName: namesrv-operator
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: localhost/namesrv-operator
          command: [/operator]
          args:
            - --leader-elect
            - --default-image=$(DEFAULT_IMAGE)
            - --log-format=json
          env:
            - name: DEFAULT_IMAGE
              value: localhost/namesrv-operator
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
