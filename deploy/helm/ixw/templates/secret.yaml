{{- if not .Values.existingSecret }}
{{- $_ := required "secrets.DATABASE_URL or existingSecret is required" .Values.secrets.DATABASE_URL }}
{{- if .Values.sync.enabled }}
{{- $_ := required "secrets.GITHUB_TOKEN is required, unless sync.enabled is false" .Values.secrets.GITHUB_TOKEN }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "ixw.name" . }}
  labels: {{- include "ixw.labels" . | nindent 4 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{- if $value }}
  {{ $name }}: {{ toString $value | b64enc | quote }}
  {{- end }}
  {{- end }}
{{- end }}
