{{- if .Values.sync.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "ixw.name" . }}-sync
  labels: {{- include "ixw.labels" . | nindent 4 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "ixw.labels" . | nindent 6 }}
      app.kubernetes.io/component: sync
  template:
    {{- $args := concat (list "--sync" (printf "--sync-every=%s" .Values.sync.every)) .Values.sync.extraArgs }}
    {{- include "ixw.pod" (dict "root" . "component" "sync" "args" $args "resources" .Values.sync.resources) | nindent 4 }}
{{- end }}
