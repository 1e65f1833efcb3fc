{{- if .Values.desk.enabled }}
{{- $peers := concat .Values.networkPolicy.deskFrom .Values.networkPolicy.metricsFrom }}
{{- $desk := dict "root" . "role" "desk" "port" 8080 "peers" $peers }}
{{- $name := include "zhenping.name" $desk }}
{{- $signIn := include "zhenping.signIn" . }}
{{- $env := dict "ZHENPING_DESK_LISTEN_PORT" $desk.port }}
{{- if not (include "zhenping.postgresql" .) }}
  {{- $_ := set $desk "claim" (.Values.sqlite.existingClaim | default $name) }}
  {{- $_ := set $env "ZHENPING_DATABASE_URL" "sqlite:////data/zhenping.db" }}
{{- end }}
{{- if $signIn }}
  {{- $inNamespace := print $name "." .Release.Namespace }}
  {{- $hosts := list $name $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc.cluster.local") .Values.ingress.host }}
  {{- $more := .Values.settings.ZHENPING_DESK_ALLOWED_HOSTS | default list }}
  {{- $_ := set $env "ZHENPING_DESK_ALLOWED_HOSTS" (concat $hosts (include "zhenping.text" $more | mustFromJson) | compact) }}
  {{- $_ := set $env "ZHENPING_DESK_LISTEN_HOST" "0.0.0.0" }}
  {{- /* Requests keep coming until every proxy has heard that the pod is going. */}}
  {{- $_ := set $desk "lifecycle" (dict "preStop" (dict "exec" (dict "command" (list "sleep" "5")))) }}
{{- end }}
{{- range $probe, $path := dict "live" "/livez" "ready" "/readyz" }}
  {{- if $signIn }}
    {{- $_ := set $desk $probe (dict "httpGet" (dict "port" "http" "path" $path)) }}
  {{- else }}
    {{- /* The kubelet cannot reach the pod's loopback address. */}}
    {{- $ask := printf "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', %d); c.request('GET', '%s'); sys.exit(c.getresponse().status != 200)" $desk.port $path }}
    {{- $_ := set $desk $probe (dict "exec" (dict "command" (list "python" "-S" "-c" $ask))) }}
  {{- end }}
{{- end }}
{{- include "zhenping.workload" (set $desk "env" $env) }}
{{- if $signIn }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "zhenping.metadata" $desk | nindent 2 }}
spec:
  selector:
    {{- include "zhenping.selector" $desk | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- end }}
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "zhenping.metadata" $desk | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {name: http}}
{{- end }}
{{- end }}
{{- end }}
