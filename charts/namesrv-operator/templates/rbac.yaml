{{- $name := include "namesrv-operator.fullname" . }}
{{- $clusterName := include "namesrv-operator.clusterName" . }}
{{- $labels := include "namesrv-operator.labels" . }}
{{- $rules := (.Files.Get "generated/role.yaml" | fromYaml).rules }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}

{{- /* A Role in each watched namespace, or the same rules as one ClusterRole. */}}
{{- range $namespace := .Values.watchNamespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $clusterName }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- $labels | nindent 4 }}
rules: {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $clusterName }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- $labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $clusterName }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
rules: {{- toYaml (.Files.Get "generated/leader_election_role.yaml" | fromYaml).rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-leader-election
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
