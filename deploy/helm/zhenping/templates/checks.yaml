{{- range $name, $value := .Values.settings }}
  {{- $isSecret := regexMatch "_(PASSWORD|SECRET|TOKENS|API_KEY|NOTIFY_[A-Z]+_URL)$" $name }}
  {{- $holdsPassword := regexMatch "://[^/]*:[^/]*@|[?&]password=" (toString $value) }}
  {{- if and $value (or $isSecret $holdsPassword) }}
    {{- fail (printf "settings.%s is a secret. Put it in a Secret, and name that in secrets.%s" $name $name) }}
  {{- end }}
  {{- if regexMatch "^ZHENPING_(PROBE|DESK_LISTEN)_(HOST|PORT)$" $name }}
    {{- fail (printf "settings.%s is the chart's to set, as the probes depend on it" $name) }}
  {{- end }}
{{- end }}
{{- if and .Values.desk.enabled (not (include "zhenping.postgresql" .)) }}
  {{- if gt (int .Values.desk.replicas) 1 }}
    {{- fail "several desk replicas cannot share a SQLite file, and one file each would split the queue. Name a PostgreSQL database in secrets.ZHENPING_DATABASE_URL, or set desk.replicas to 1" }}
  {{- end }}
  {{- if .Values.settings.ZHENPING_DATABASE_URL }}
    {{- fail "settings.ZHENPING_DATABASE_URL must name PostgreSQL. Without it, the chart keeps a SQLite file on a volume that outlasts the pod" }}
  {{- end }}
{{- end }}
{{- if .Values.ingress.enabled }}
  {{- if not (and .Values.desk.enabled (include "zhenping.signIn" .)) }}
    {{- fail "an Ingress needs the desk, with sign-in. Set secrets.ZHENPING_DESK_TOKENS" }}
  {{- end }}
  {{- $_ := required "an Ingress needs ingress.host" .Values.ingress.host }}
{{- end }}
