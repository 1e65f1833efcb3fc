{{/* Templates for one workload take (dict "root" $ "role" "consumer" or "desk"). */}}

{{- define "zhenping.prefix" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-zhenping") (contains "zhenping" .Release.Name) -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "zhenping.name" -}}
{{ include "zhenping.prefix" .root }}-{{ .role }}
{{- end }}

{{- define "zhenping.selector" -}}
app.kubernetes.io/name: zhenping
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .role }}
{{- end }}

{{/* Also takes "labels", to add. */}}
{{- define "zhenping.metadata" -}}
name: {{ include "zhenping.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "zhenping.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Not empty if the desk has sign-in. Without that, it listens only inside its pod. */}}
{{- define "zhenping.signIn" -}}
{{- range $name, $value := merge (dict) .Values.secrets .Values.settings }}
{{- if and $value (regexMatch "^ZHENPING_DESK_(TOKENS|USER_HEADER)(_FILE)?$" $name) }}yes{{ end }}
{{- end }}
{{- end }}

{{/* Not empty if the values name a database. Otherwise the desk has a SQLite file on a volume. */}}
{{- define "zhenping.postgresql" -}}
{{- $secrets := pick .Values.secrets "ZHENPING_DATABASE_URL" "ZHENPING_DATABASE_URL_FILE" }}
{{- if or $secrets (hasPrefix "postgres" (toString .Values.settings.ZHENPING_DATABASE_URL)) }}yes{{ end }}
{{- end }}
