"""The lease on a job that only one replica should do at a time."""

import secrets

from redis import Redis

from zhenping_alerts.connection import redis_errors

# How long the job waits after its replica is killed.
LEASE_SECONDS = 4

# ARGV: holder, milliseconds (0 gives the lease up). Returns 1 to the holder.
# A full Redis refuses a script only if its first write needs memory, so it begins by deleting.
_SCRIPT = """
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[1])
if ARGV[2] ~= '0' then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""


class Lease:
    """It saves double work, and may end at any time: no write's safety can rest on it."""

    def __init__(self, redis: Redis, key: str) -> None:
        self._script = redis.register_script(_SCRIPT)
        self._key = key
        self._holder = secrets.token_hex(8)

    @redis_errors()
    def hold(self) -> bool:
        """Takes or renews it. False while another replica has it."""
        return bool(self._script([self._key], [self._holder, LEASE_SECONDS * 1000]))

    @redis_errors()
    def release(self) -> None:
        self._script([self._key], [self._holder, 0])
