{{- define "namesrv-operator.monitoringMetadata" -}}
{{- $root := index . 0 -}}
name: {{ include "namesrv-operator.fullname" $root }}{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- range $key, $value := mergeOverwrite (include "namesrv-operator.labels" $root | fromYaml) (index . 2 | default dict) }}
  {{ $key | quote }}: {{ $value | quote }}
  {{- end }}
{{- end }}

{{- if .Values.monitoring.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "namesrv-operator.monitoringMetadata" (list . "" .Values.monitoring.podMonitor.labels) | nindent 2 }}
spec:
  namespaceSelector:
    {{- with .Values.watchNamespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/managed-by: namesrv-operator
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [nameserver, nameserver-gateway]}
  podMetricsEndpoints:
    - port: http
      # The alerts and the dashboard go by these two labels, and by namespace and pod.
      relabelings:
        - action: replace
          targetLabel: job
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_name]
        - action: replace
          targetLabel: nameserver
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_instance]
{{- end }}

{{- if .Values.monitoring.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "namesrv-operator.monitoringMetadata" (list . "" .Values.monitoring.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.dashboard.enabled }}
{{- $labels := mergeOverwrite (dict "grafana_dashboard" "1") (.Values.monitoring.dashboard.labels | default dict) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "namesrv-operator.monitoringMetadata" (list . "-dashboard" $labels) | nindent 2 }}
data:
  nameserver.json: {{ .Files.Get "monitoring/dashboard.yaml" | fromYaml | toJson | quote }}
{{- end }}
