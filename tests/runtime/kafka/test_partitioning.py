import random

from kafka.partitioner.default import murmur2

from zhenping_runtime.kafka.kafka_python.partitioning import key_hashes


def test_keys_hashed_in_bulk_get_what_the_library_gives_each_alone():
    draw = random.Random(1)
    keys = [draw.randbytes(draw.randrange(40)) for _ in range(3000)] + [b"\xff" * 99]
    assert key_hashes(keys) == [murmur2(key) & 0x7FFFFFFF for key in keys]
