apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "ixw.name" . }}-api
  labels: {{- include "ixw.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.api.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "ixw.labels" . | nindent 6 }}
      app.kubernetes.io/component: api
  template:
    {{- /* The delay lets the Service drop a stopping pod before that refuses connections. */}}
    {{- include "ixw.pod" (dict "root" . "component" "api" "args" (list "--shutdown-delay=5s") "resources" .Values.api.resources) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ixw.name" . }}
  labels: {{- include "ixw.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
  selector: {{- include "ixw.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "ixw.name" . }}-api
  labels: {{- include "ixw.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "ixw.labels" . | nindent 6 }}
      app.kubernetes.io/component: api
