"""Copies the alerts topic into Redis, and withdraws the alerts of edited and deleted reviews."""

from zhenping_consumer.redis_sink.job import RedisSinkJob

__all__ = ["RedisSinkJob"]
