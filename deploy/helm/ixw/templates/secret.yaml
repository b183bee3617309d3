{{- if not .Values.existingSecret }}
{{- $_ := required "secrets.DATABASE_URL or existingSecret is required" .Values.secrets.DATABASE_URL }}
{{- if .Values.secrets.GITHUB_APP_ID }}
{{- $_ := required "secrets.GITHUB_APP_PRIVATE_KEY is required with secrets.GITHUB_APP_ID" .Values.secrets.GITHUB_APP_PRIVATE_KEY }}
{{- else if .Values.sync.enabled }}
{{- $_ := required "secrets.GITHUB_TOKEN is required, unless a GitHub App is set or sync.enabled is false" .Values.secrets.GITHUB_TOKEN }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "ixw.name" . }}
  labels: {{- include "ixw.labels" . | nindent 4 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{- if $value }}
  {{- /* An unquoted id arrives as a float, which would be written as 1.234567e+06. */}}
  {{- if kindIs "float64" $value }}{{ $value = int64 $value }}{{ end }}
  {{ $name }}: {{ toString $value | b64enc | quote }}
  {{- end }}
  {{- end }}
{{- end }}
