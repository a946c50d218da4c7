{{- if .Values.nameServer.create }}
{{- if and .Values.watchNamespaces (not (has .Release.Namespace .Values.watchNamespaces)) }}
{{- fail (printf "nameServer.create makes a NameServer in %s: add that namespace to watchNamespaces" .Release.Namespace) }}
{{- end }}
{{- $known := .Capabilities.APIVersions.Has "namesrv.dev/v1alpha1/NameServer" }}
{{- if not (and $known (lookup "namesrv.dev/v1alpha1" "NameServer" .Release.Namespace .Values.nameServer.name)) }}
# A hook, because Helm refuses a resource whose CRD is in the same release.
apiVersion: namesrv.dev/v1alpha1
kind: NameServer
metadata:
  name: {{ .Values.nameServer.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: post-install
    # The default policy deletes an object of this name first.
    helm.sh/hook-delete-policy: hook-failed
spec: {{- toYaml (.Values.nameServer.spec | default dict) | nindent 2 }}
{{- end }}
{{- end }}
