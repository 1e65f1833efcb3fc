"""Real Kafka, Redis and PostgreSQL servers on free loopback ports, for development and tests.

Only the standard library is used, so that `scripts/stack` runs from a fresh checkout.
"""

from stack.kafka import Kafka
from stack.postgres import Postgres
from stack.redis import Redis
from stack.server import MissingProgram, Server, free_port, wait_until

__all__ = ["Kafka", "MissingProgram", "Postgres", "Redis", "Server", "free_port", "wait_until"]
