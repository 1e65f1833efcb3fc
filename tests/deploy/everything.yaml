# Values that turn on every part of the chart.
image: {repository: shop/zhenping, tag: 20270102}
imagePullSecrets: [{name: pull}]
serviceAccountName: care
settings:
  ZHENPING_KAFKA_GROUP: care
  ZHENPING_TOPIC_INPUT: comments
  ZHENPING_FIELDS: {text: content}
  ZHENPING_MAX_RECORD_BYTES: 2097152
  ZHENPING_KAFKA_CHECK_HOSTNAME: false
  ZHENPING_DESK_ALLOWED_HOSTS: [desk.internal]
secrets:
  ZHENPING_DATABASE_URL: {name: postgres, key: url}
  ZHENPING_REDIS_URL: {name: redis, key: url}
  ZHENPING_DESK_TOKENS_FILE: {name: desk, key: tokens}
extraEnv: [{name: TZ, value: Asia/Shanghai}]
model:
  volume: {persistentVolumeClaim: {claimName: models}}
themes: |
  [watch]
  words = ["鼓包"]
desk: {replicas: 2}
consumer:
  podAnnotations: {team: care}
  podLabels: {team: care}
  nodeSelector: {pool: cpu}
  tolerations: [{key: spot, operator: Exists}]
keda: {enabled: true, authentication: kafka, metadata: {sasl: plaintext}}
monitoring: {serviceMonitor: true, prometheusRule: true, dashboard: true, labels: {release: kps}}
ingress: {enabled: true, host: desk.example.com, className: nginx, tlsSecret: desk-tls}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  deskFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}}]
  egress: [{ports: [{port: 9092}, {port: 6379}, {port: 5432}]}]
