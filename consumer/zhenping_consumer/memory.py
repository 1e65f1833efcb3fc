"""How the service's process allocates and collects."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8


def tune_memory() -> None:
    """For the whole process. Call it after the imports, and before any thread starts."""
    # A batch makes many objects and no cycles.
    gc.set_threshold(200_000, 2, 2)
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":
        # By default threads get heaps of their own, and each heap keeps what was freed in it.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
