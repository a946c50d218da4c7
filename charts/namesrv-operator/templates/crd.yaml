{{- if .Values.crds.create }}
{{- /* A template rather than a file in crds/, which Helm would never upgrade. */}}
{{- $crd := .Files.Get "generated/crd.yaml" | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "namesrv-operator.labels" . | fromYaml) }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{ toYaml $crd }}
{{- end }}
