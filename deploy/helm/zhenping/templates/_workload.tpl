{{/*
A Deployment and its policies. Beside the root and the role, it takes "port", "env" (the settings
that the chart decides), the probes "live" and "ready", "peers", and perhaps "lifecycle" and
the "claim" of a SQLite volume.
*/}}
{{- define "zhenping.workload" -}}
{{- $values := .root.Values }}
{{- $own := get $values .role }}
{{- $isConsumer := eq .role "consumer" }}
{{- $settings := mergeOverwrite (deepCopy $values.settings) .env }}
{{- if $values.model.volume }}
{{- $_ := set $settings "ZHENPING_MODEL" (clean (print "/models/" $values.model.path)) }}
{{- end }}
{{- if $values.themes }}
{{- $_ := set $settings "ZHENPING_THEMES" "/themes/themes.toml" }}
{{- end }}
{{- $secrets := deepCopy $values.secrets }}
{{- $files := dict }}
{{- range $name := keys $settings $secrets }}
  {{- if and $isConsumer (regexMatch "^ZHENPING_(DESK|NOTIFY|DATABASE)_" $name) }}
    {{- $_ := unset $settings $name }}
    {{- $_ := unset $secrets $name }}
  {{- else if hasKey $values.secrets $name }}
    {{- $_ := unset (unset $settings $name) (trimSuffix "_FILE" $name) }}
    {{- if hasSuffix "_FILE" $name }}
      {{- $_ := set $files $name (get $values.secrets $name) }}
      {{- $_ := set $settings $name (print "/secrets/" $name) }}
      {{- $_ := unset $secrets $name }}
    {{- end }}
  {{- end }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "zhenping.metadata" . | nindent 2 }}
spec:
  {{- if not (and $isConsumer $values.keda.enabled) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  minReadySeconds: 5
  strategy:
    {{- if .claim }}
    # A new pod on another node would wait for the volume, and the old one for the new.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "zhenping.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "zhenping.selector" . | fromYaml) $own.podLabels | toYaml | nindent 8 }}
      {{- with $own.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      # A service named zhenping-something would add variables that look like settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ $own.terminationGracePeriodSeconds }}
      securityContext:
        {{- toYaml $values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := merge (pick $own "nodeSelector" "tolerations" "affinity") (pick $values "imagePullSecrets" "serviceAccountName") }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "zhenping.selector" . | nindent 14 }}
      containers:
        - name: {{ .role }}
          image: {{ print $values.image.repository ":" (include "zhenping.text" ($values.image.tag | default .root.Chart.AppVersion)) | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          command: [zhenping, {{ ternary "consume" "desk" $isConsumer }}]
          env:
            {{- range $name, $value := $settings }}
            - name: {{ $name }}
              value: {{ include "zhenping.text" $value | quote }}
            {{- end }}
            {{- range $name, $secret := $secrets }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: {{ toJson $secret }}
            {{- end }}
            {{- with $values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ .port }}}
          startupProbe: {{ merge (dict "periodSeconds" 2 "timeoutSeconds" 5 "failureThreshold" 60) .live | toJson }}
          livenessProbe: {{ merge (dict "periodSeconds" 10 "timeoutSeconds" 5) .live | toJson }}
          readinessProbe: {{ merge (dict "periodSeconds" 5 "timeoutSeconds" 5) .ready | toJson }}
          {{- with .lifecycle }}
          lifecycle: {{ toJson . }}
          {{- end }}
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # A crash's last log line, which names the cause, then shows in `kubectl describe pod`.
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $values.model.volume }}
            # Not a subPath, which would never see a flipped link.
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
            {{- if $values.themes }}
            - {name: themes, mountPath: /themes, readOnly: true}
            {{- end }}
            {{- if .claim }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- if $files }}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        {{- with $values.model.volume }}
        - name: models
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- if $values.themes }}
        - name: themes
          configMap: {name: {{ include "zhenping.name" (dict "root" .root "role" "themes") }}}
        {{- end }}
        {{- with .claim }}
        - name: data
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
        {{- with $files }}
        - name: secrets
          projected:
            sources:
              {{- range $name, $secret := . }}
              - secret:
                  name: {{ $secret.name | quote }}
                  items: [{key: {{ $secret.key | quote }}, path: {{ $name }}}]
              {{- end }}
        {{- end }}
{{- if $values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "zhenping.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ $values.disruptionBudget.maxUnavailable }}
  # Or an outage of Kafka, which leaves no pod ready, would block every node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "zhenping.selector" . | nindent 6 }}
{{- end }}
{{- if $values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "zhenping.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "zhenping.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $values.networkPolicy.egress }}, Egress{{ end }}]
  {{- with .peers }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: http}]
  {{- end }}
  {{- with $values.networkPolicy.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* JSON for all but strings, so that 1048576 does not become 1.048576e+06. */}}
{{- define "zhenping.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end }}
{{- end }}
