{{- define "namesrv-operator.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) }}
{{- $name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Objects outside the release's namespace carry it in their name, so that two releases never share one. */}}
{{- define "namesrv-operator.clusterName" -}}
{{ include "namesrv-operator.fullname" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "namesrv-operator.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "namesrv-operator.labels" -}}
{{ include "namesrv-operator.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "namesrv-operator.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- /* An unquoted number in a values file arrives as a float, which would print as 2.026e+07. */}}
{{- .Values.image.repository }}:{{ ternary $tag (int64 $tag) (kindIs "string" $tag) }}
{{- end }}
