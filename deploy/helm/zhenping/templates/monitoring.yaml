{{- $monitoring := dict "root" . "role" "monitoring" "labels" .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "zhenping.metadata" $monitoring | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- omit (include "zhenping.selector" $monitoring | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
  endpoints:
    # The consumer's, and the desk's.
    - {port: metrics, interval: 30s}
    - {port: http, interval: 30s}
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "zhenping.metadata" $monitoring | nindent 2 }}
spec:
  {{- .Files.Get "monitoring/rules.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "zhenping.metadata" (set $monitoring "labels" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  zhenping.json: {{ .Files.Get "monitoring/dashboard.json" | fromJson | toJson | quote }}
{{- end }}
