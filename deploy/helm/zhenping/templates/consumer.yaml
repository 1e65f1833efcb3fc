{{- if .Values.consumer.enabled }}
{{- $consumer := dict "root" . "role" "consumer" "port" 9464 "peers" .Values.networkPolicy.metricsFrom }}
{{- $_ := set $consumer "env" (dict "ZHENPING_PROBE_PORT" $consumer.port) }}
{{- $_ := set $consumer "live" (dict "httpGet" (dict "port" "http" "path" "/livez")) }}
{{- /* Scoring goes on without Redis, so its outage must not stall a rolling update. */}}
{{- $_ := set $consumer "ready" (dict "httpGet" (dict "port" "http" "path" "/readyz?exclude=copier")) }}
{{- include "zhenping.workload" $consumer }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "zhenping.metadata" $consumer | nindent 2 }}
spec:
  clusterIP: None
  # A pod's metrics matter most while it is not ready.
  publishNotReadyAddresses: true
  selector:
    {{- include "zhenping.selector" $consumer | nindent 4 }}
  ports:
    - {name: metrics, port: {{ $consumer.port }}, targetPort: http}
{{- end }}
