{{- $pullSecrets := list }}
{{- range .Values.imagePullSecrets }}
{{- $pullSecrets = append $pullSecrets .name }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "namesrv-operator.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "namesrv-operator.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "namesrv-operator.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "namesrv-operator.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "namesrv-operator.fullname" . }}
      enableServiceLinks: false
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: {{ include "namesrv-operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/operator]
          args:
            - --leader-elect
            - {{ print "--default-image=" (include "namesrv-operator.image" .) | quote }}
            - --default-image-pull-policy={{ .Values.image.pullPolicy }}
            {{- with $pullSecrets }}
            - {{ print "--default-image-pull-secrets=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.clusterDomain }}
            - {{ print "--cluster-domain=" . | quote }}
            {{- end }}
            - --log-format={{ .Values.log.format }}
            - --log-level={{ .Values.log.level }}
          env:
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
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
