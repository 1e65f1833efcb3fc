"""How the service's process allocates and collects."""

import ctypes
import gc
import platform

from zhenping_consumer.settings import ConsumerSettings

_M_ARENA_MAX = -8


def tune_memory(settings: ConsumerSettings) -> None:
    """For the whole process. Call it after the imports, and before any thread starts."""
    # A batch makes many objects and no cycles, but kafka-python's cycles hold large buffers.
    gc.set_threshold(200_000 if settings.kafka_client == "librdkafka" else 20_000, 2, 2)
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":
        # By default threads get heaps of their own, and each heap keeps what was freed in it.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
