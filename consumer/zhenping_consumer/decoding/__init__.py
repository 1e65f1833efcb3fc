"""From the bytes of a Kafka record to the reviews that it adds, edits or deletes."""

from zhenping_consumer.decoding.changes import (
    Change,
    DecoderOutageError,
    InvalidRecordError,
    PartialRowError,
)
from zhenping_consumer.decoding.decoder import Decoder
from zhenping_consumer.decoding.settings import InputSettings

__all__ = [
    "Change",
    "Decoder",
    "DecoderOutageError",
    "InputSettings",
    "InvalidRecordError",
    "PartialRowError",
]
