{{- if and .Values.consumer.enabled .Values.keda.enabled }}
{{- $consumer := dict "root" . "role" "consumer" }}
{{- $keda := .Values.keda }}
{{- $trigger := dict "offsetResetPolicy" "earliest" "lagThreshold" (toJson $keda.lagPerReplica) }}
{{- $_ := merge $trigger (dict "consumerGroup" "zhenping" "topic" "reviews") }}
{{- $sources := dict "bootstrapServers" "ZHENPING_KAFKA_BOOTSTRAP_SERVERS" "consumerGroup" "ZHENPING_KAFKA_GROUP" "topic" "ZHENPING_TOPIC_INPUT" }}
{{- range $key, $name := $sources }}
  {{- if or (hasKey $keda.metadata $key) (hasKey $keda.metadata (print $key "FromEnv")) }}
    {{- $_ := unset $trigger $key }}
  {{- else if hasKey $.Values.secrets $name }}
    {{- /* KEDA looks it up in the consumer's container, and follows it to the Secret. */}}
    {{- $_ := set (unset $trigger $key) (print $key "FromEnv") $name }}
  {{- else if hasKey $.Values.secrets (print $name "_FILE") }}
    {{- fail (printf "KEDA cannot read a mounted file. Use secrets.%s, or set keda.metadata.%s" $name $key) }}
  {{- else if get $.Values.settings $name }}
    {{- $_ := set $trigger $key (include "zhenping.text" (get $.Values.settings $name)) }}
  {{- end }}
{{- end }}
{{- if hasSuffix "SSL" (toString .Values.settings.ZHENPING_KAFKA_SECURITY_PROTOCOL) }}
  {{- $_ := set $trigger "tls" "enable" }}
{{- end }}
{{- range $key, $value := $keda.metadata }}
  {{- $_ := unset $trigger $key }}
  {{- if $value }}{{ $_ := set $trigger $key $value }}{{ end }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "zhenping.metadata" $consumer | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "zhenping.name" $consumer }}
  minReplicaCount: {{ $keda.minReplicas }}
  maxReplicaCount: {{ $keda.maxReplicas }}
  triggers:
    - type: kafka
      metadata:
        {{- toYaml $trigger | nindent 8 }}
      {{- with $keda.authentication }}
      authenticationRef:
        name: {{ quote . }}
      {{- end }}
{{- end }}
