"""Hashes a batch's keys at once. kafka-python's own partitioner costs as much as the write."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from kafka.partitioner import murmur2

_ENOUGH_FOR_AN_ARRAY = 50


def key_hashes(keys: Sequence[bytes | None]) -> list[int]:
    """Java's positive murmur2 of each key. Those that are None share a random number."""
    hashes = [random.getrandbits(31)] * len(keys)
    by_length: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for index, key in enumerate(keys):
        if key is not None:
            by_length[len(key)][index] = key
    for length, alike in by_length.items():
        if length and len(alike) >= _ENOUGH_FOR_AN_ARRAY:
            # The library's arithmetic works as well on a column of bytes as on one byte.
            columns = np.frombuffer(b"".join(alike.values()), np.uint8).reshape(-1, length).T
            found = murmur2(columns.astype(np.uint64)).tolist()
        else:
            found = map(murmur2, alike.values())
        for index, value in zip(alike, found, strict=True):
            hashes[index] = value & 0x7FFFFFFF
    return hashes
