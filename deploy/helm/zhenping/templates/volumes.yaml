{{- $sqlite := .Values.sqlite }}
{{- if and .Values.desk.enabled (not (include "zhenping.postgresql" .)) (not $sqlite.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "zhenping.metadata" (dict "root" . "role" "desk") | nindent 2 }}
  annotations:
    # It is the only record of what staff did, so it outlives the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $sqlite.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $sqlite.size }}}
{{- end }}
{{- with .Values.themes }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "zhenping.metadata" (dict "root" $ "role" "themes") | nindent 2 }}
data:
  themes.toml: {{ toJson . }}
{{- end }}
