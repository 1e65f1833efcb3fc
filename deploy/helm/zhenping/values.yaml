# docs/kubernetes.md explains these.

image:
  # There is no public image. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: zhenping
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
# An account of yours, such as one with an IAM role for Amazon MSK.
serviceAccountName: ""

# Any setting of docs/settings.md. Maps and lists are passed as JSON.
settings:
  ZHENPING_KAFKA_BOOTSTRAP_SERVERS: kafka:9092
  ZHENPING_REDIS_URL: redis://redis:6379/0

# Settings that come from Secrets of yours. One that ends in _FILE is mounted as a file.
#   ZHENPING_DATABASE_URL: {name: postgres, key: url}
#   ZHENPING_KAFKA_PASSWORD: {name: kafka-login, key: password}
#   ZHENPING_KAFKA_CA_FILE: {name: kafka-ca, key: ca.crt}
#   ZHENPING_DESK_TOKENS: {name: desk-tokens, key: tokens}
secrets: {}

# Other variables, such as HTTPS_PROXY, as a container's `env`.
extraEnv: []

model:
  # Any volume source, such as {persistentVolumeClaim: {claimName: models}}.
  # Without one, the shipped bundle scores.
  volume: {}
  # The bundle's folder in that volume, or a link to it.
  path: current

# The text of a themes file: --set-file themes=themes.toml. Pods take a change without a restart.
themes: ""

# The desk's volume, unless ZHENPING_DATABASE_URL names PostgreSQL. It needs a block device, not NFS.
sqlite:
  size: 10Gi
  # The cluster's default if empty.
  storageClass: ""
  # A PersistentVolumeClaim of yours, in place of the two above.
  existingClaim: ""

consumer:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: "2", memory: 768Mi}
  terminationGracePeriodSeconds: 60
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

desk:
  enabled: true
  # More than one needs PostgreSQL.
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {cpu: "2", memory: 1Gi}
  terminationGracePeriodSeconds: 60
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Scales the consumer on its group's lag, in place of consumer.replicas.
keda:
  enabled: false
  minReplicas: 2
  # More replicas than input partitions would idle.
  maxReplicas: 6
  lagPerReplica: 20000
  # A TriggerAuthentication of yours, for SASL or certificates.
  authentication: ""
  # Added to the Kafka trigger's metadata, or replacing it. An empty value removes a key.
  metadata: {}

monitoring:
  serviceMonitor: false
  prometheusRule: false
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false
  # What your Prometheus selects the first two by, such as {release: kube-prometheus-stack}.
  labels: {}

# For the desk. It needs sign-in.
ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: false
  # The peers that may reach the metrics, and the desk. The desk has both on one port.
  metricsFrom: []
  deskFrom: []
  # Egress rules for Kafka, Redis, PostgreSQL and webhooks. DNS is added. If empty, egress is open.
  egress: []
