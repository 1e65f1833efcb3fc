"""The Lua scripts that make each write atomic. Their KEYS are `layout.Keys`, in that order."""

# Eviction removes whole keys, so the sizes noted at the last write show it.
SIZES = """
local function sizes()
  return string.format('%d %d %d %d', redis.call('HLEN', KEYS[2]), redis.call('HLEN', KEYS[3]),
    redis.call('ZCARD', KEYS[4]), redis.call('XLEN', KEYS[5]))
end
local function intact()
  return redis.call('HGET', KEYS[1], 'sizes') == sizes()
end
"""

# A full Redis refuses a script only if its first write needs memory. So these scripts begin by
# deleting, except to add alerts, and expiry can still make room.

# Returns the offsets that the content reflects, and the id of their topic.
POSITION = (
    SIZES
    + """
if not intact() then return {'[]', ''} end
return redis.call('HMGET', KEYS[1], 'offsets', 'topic_id')
"""
)

# ARGV: the revision that the writer last saw, and review ids as JSON, which is far cheaper to send
# than an argument for each. Returns the ids that are known, each followed by what is known, or nil
# if Redis is not as the writer left it.
VERSIONS = (
    SIZES
    + """
if redis.call('HGET', KEYS[1], 'revision') ~= ARGV[1] or not intact() then return false end
local ids, found = cjson.decode(ARGV[2]), {}
local versions = redis.call('HMGET', KEYS[3], unpack(ids))
for i = 1, #ids do
  if versions[i] then
    found[#found + 1] = ids[i]
    found[#found + 1] = versions[i]
  end
end
return found
"""
)

# ARGV: revision, layout, and the owner's topic and Kafka. Returns 1 if it began afresh, the offsets
# and the id of their topic.
OPEN = (
    SIZES
    + """
local afresh = 0
if not intact() then
  afresh = 1
  redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3], KEYS[4])
  if redis.call('XLEN', KEYS[5]) > 0 then redis.call('XTRIM', KEYS[5], 'MAXLEN', 0) end
  redis.call('HSET', KEYS[1], 'layout', ARGV[2], 'offsets', '[]', 'sizes', sizes())
end
redis.call('HDEL', KEYS[1], 'revision')
redis.call('HSET', KEYS[1], 'revision', ARGV[1], 'topic', ARGV[3], 'kafka', ARGV[4])
return {afresh, redis.call('HMGET', KEYS[1], 'offsets', 'topic_id')}
"""
)

# ARGV: the revision that the writer last saw, the next one, offsets, oldest event to keep, changes,
# topic id. Returns 0, having written nothing, if Redis is not as the writer left it.
WRITE = (
    SIZES
    + """
if redis.call('HGET', KEYS[1], 'revision') ~= ARGV[1] or not intact() then return 0 end
local w = cjson.decode(ARGV[5])
if #w.set_alerts > 0 then redis.call('HSET', KEYS[2], unpack(w.set_alerts)) end
redis.call('HDEL', KEYS[1], 'revision')
if #w.drop_alerts > 0 then redis.call('HDEL', KEYS[2], unpack(w.drop_alerts)) end
if #w.set_versions > 0 then redis.call('HSET', KEYS[3], unpack(w.set_versions)) end
if #w.drop_versions > 0 then redis.call('HDEL', KEYS[3], unpack(w.drop_versions)) end
for _, member in ipairs(w.drop_members) do redis.call('ZREM', KEYS[4], member) end
for _, member in ipairs(w.add_members) do redis.call('ZADD', KEYS[4], 0, member) end
for _, fields in ipairs(w.events) do redis.call('XADD', KEYS[5], '*', unpack(fields)) end
if redis.call('XLEN', KEYS[5]) > 0 then redis.call('XTRIM', KEYS[5], 'MINID', ARGV[4]) end
redis.call('HSET', KEYS[1], 'revision', ARGV[2], 'offsets', ARGV[3], 'topic_id', ARGV[6],
  'sizes', sizes())
return 1
"""
)
