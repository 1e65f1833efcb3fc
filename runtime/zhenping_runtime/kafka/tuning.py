"""The values that both clients run with."""

from zhenping_runtime.kafka.settings import KafkaSettings

# A member learns of a rebalance from its next heartbeat, and the whole group waits for that.
HEARTBEAT_MS = 1000
# How soon added partitions are noticed.
METADATA_MS = 10_000
# How soon a quiet topic is found to have been made anew.
VERIFY_SECONDS = 2
# A kafka-python client whose join takes this long is replaced.
REJOIN_SECONDS = 25
RECONNECT_MS = 1000
RETRY_MS = 20
# kafka-python sleeps this long twice in its first transaction, and once in any that begins while
# the brokers still end the last.
TRANSACTION_RETRY_MS = 5
# A fetch returns at once when a record arrives. After a rebalance, one that is under way must end.
FETCH_WAIT_MS = 500
FETCH_BYTES = 2 << 20
# librdkafka unpacks a whole fetch at once, and zstd can shrink repeated reviews a hundredfold.
UNPACKED_FETCH_BYTES = 128 << 10
REQUEST_BYTES = 4 << 20
# Every write ends with a flush, so this only keeps a batch from leaving in pieces.
LINGER_MS = 200


def longest_poll_gap_ms(settings: KafkaSettings) -> int:
    return int(max(60, settings.kafka_session_seconds) * 1000)
