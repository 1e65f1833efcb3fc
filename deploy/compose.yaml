# The whole service on one machine, for a trial. docs/kubernetes.md has the commands.
name: zhenping

x-zhenping: &zhenping
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  volumes: ["./themes:/themes:ro"]

x-settings: &settings
  ZHENPING_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
  ZHENPING_REDIS_URL: redis://redis:6379/0
  ZHENPING_THEMES: /themes/themes.toml

services:
  consumer:
    <<: *zhenping
    command: [consume]
    restart: unless-stopped
    depends_on: [kafka, redis]
    environment: *settings

  desk:
    <<: *zhenping
    command: [desk]
    depends_on: [kafka, postgres]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *settings
      ZHENPING_DATABASE_URL: postgresql://zhenping@postgres:5432/zhenping
      ZHENPING_DESK_LISTEN_HOST: 0.0.0.0
      # Taken from your shell. Without it, the desk says so and exits.
      ZHENPING_DESK_TOKENS:

  kafka:
    image: apache/kafka:4.3.2
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  # It needs no volume: Redis is filled again from Kafka.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]

  # Like Kafka and Redis here, it asks for no password. Its port is not published.
  postgres:
    image: postgres:17
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: zhenping
      POSTGRES_DB: zhenping
      POSTGRES_HOST_AUTH_METHOD: trust

volumes:
  kafka:
  postgres:
