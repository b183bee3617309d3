{{- define "ixw.name" -}}
{{- (contains "ixw" .Release.Name) | ternary .Release.Name (printf "%s-ixw" .Release.Name) | trunc 58 | trimSuffix "-" -}}
{{- end }}

{{- define "ixw.labels" -}}
app.kubernetes.io/name: ixw
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The pod of both deployments. Takes root, component, args and resources. */}}
{{- define "ixw.pod" -}}
{{- $values := .root.Values -}}
metadata:
  labels:
    {{- include "ixw.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
  annotations:
    # Restarts the pods when a secret changes.
    checksum/secrets: {{ toJson $values.secrets | sha256sum | quote }}
    {{- with $values.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  # Above the shutdown's delay and time-out together.
  terminationGracePeriodSeconds: 40
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
  {{- with get $values $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
    - name: ixw
      image: {{ required "image is required: build deploy/Dockerfile and push it" $values.image | quote }}
      args:
        - serve
        - --addr=:8080
        - --log-format=json
        {{- range $values.trustedProxies }}
        - {{ printf "--trusted-proxies=%s" . | quote }}
        {{- end }}
        {{- range concat .args $values.extraArgs }}
        - {{ quote . }}
        {{- end }}
      envFrom:
        - secretRef:
            name: {{ $values.existingSecret | default (include "ixw.name" .root) | quote }}
      {{- with $values.env }}
      env:
        {{- range $name, $value := . }}
        - {name: {{ quote $name }}, value: {{ quote $value }}}
        {{- end }}
      {{- end }}
      ports:
        - {name: http, containerPort: 8080}
      # Nothing is answered until the migrations are done, which may take up to 10 minutes.
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 2
        failureThreshold: 300
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        timeoutSeconds: 5
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        periodSeconds: 5
        timeoutSeconds: 3
      resources: {{ toJson .resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: downloads, mountPath: /tmp}
  volumes:
    - {name: downloads, emptyDir: {}}
{{- end }}
