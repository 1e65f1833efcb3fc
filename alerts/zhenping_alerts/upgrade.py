"""Release 0.1 kept the desk's data in Redis too. The alerts stay as they are, and the rest goes."""

from typing import Any

from redis import Redis

from zhenping_alerts import scripts
from zhenping_alerts.layout import Keys

_SERVICES = "dingtalk", "wecom", "feishu", "slack", "webhook"

# KEYS: `layout.Keys`, then the cases. Content that was whole by the old measure is so by the new.
_DROP_CASES = (
    scripts.SIZES
    + """
local whole = redis.call('HGET', KEYS[1], 'sizes') == sizes() .. ' ' .. redis.call('HLEN', KEYS[7])
if redis.call('HDEL', KEYS[1], 'action_offsets') == 0 then return end
redis.call('UNLINK', KEYS[7])
redis.call('ZREMRANGEBYLEX', KEYS[4], '[case/', '(case0')
redis.call('ZREMRANGEBYLEX', KEYS[4], '[q/', '(q0')
if whole then redis.call('HSET', KEYS[1], 'sizes', sizes()) end
"""
)


def drop_the_desks_data(redis: Redis, prefix: str) -> None:
    """Its summaries hold texts that nothing would expire. Its steps are in the actions topic."""
    keys = Keys.under(prefix)
    if not redis.hexists(keys.meta, "action_offsets"):
        return
    summaries = "meta", "reviews", "rows", "listings"
    redis.unlink(*(f"{prefix}:{{products}}:{name}" for name in summaries))
    # The other marks of its notifications expire by themselves.
    redis.unlink(*(f"{prefix}:{{notify}}:1:{service}:since" for service in _SERVICES))
    if redis.exists(keys.events):
        for service in _SERVICES:
            redis.xgroup_destroy(keys.events, f"notify.{service}")
    script_keys: Any = (*keys, f"{prefix}:{{alerts}}:cases")
    redis.eval(_DROP_CASES, len(script_keys), *script_keys)
