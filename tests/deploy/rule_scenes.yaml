# An hour of metrics, a sample a minute, and the alarms that fire at its end.
# Each scene is the first, with some series replaced.
- series:
    zhenping_scoring_up: 1x60
    zhenping_copier_up: 1x60
    zhenping_lag: 40x60
    zhenping_batches_total: 0+100x60
    zhenping_alerts_lag: 0x44 3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3
    zhenping_dead_letters_total: 7x60
    zhenping_drift: 0x50 1x3 0x5
    zhenping_model_refused: 0x58 1 1
    zhenping_lost_records_total: 400x60
    zhenping_fields_total{outcome="unreadable"}: 0+10x60
    zhenping_fields_total{outcome="read"}: 0+10x60
    zhenping_redis_evicting: 0x60
    zhenping_store_up{job="desk"}: 1x57 0 0 1
    zhenping_store_lag{job="desk"}: 0x44 3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3
  fires: []
# A quiet night.
- series:
    zhenping_lag: 0x60
    zhenping_batches_total: 9x60
    zhenping_alerts_lag: 0x60
    zhenping_store_lag{job="desk"}: 0x60
  fires: []
# Backlogs that shrink.
- series:
    zhenping_lag: 9000000-100000x60
    zhenping_store_lag{job="desk"}: 9000000-100000x60
  fires: []
# A new pod.
- series: {zhenping_lost_records_total: _x50 0x10}
  fires: []
# One odd value, and no other.
- series:
    zhenping_fields_total{outcome="unreadable"}: 1x30 2x29
    zhenping_fields_total{outcome="read"}: 0x60
  fires: []
- series: {zhenping_scoring_up: 1x40}
  fires: [ZhenpingGone]
- series: {zhenping_scoring_up: 1x50 0x9}
  fires: [ZhenpingCannotScore]
- series: {zhenping_batches_total: 0+100x50 5000x9}
  fires: [ZhenpingLagWithoutProgress]
- series: {zhenping_lag: 0+1000x60}
  fires: [ZhenpingFallingBehind]
- series: {zhenping_dead_letters_total: 7x55 8x4}
  fires: [ZhenpingDeadLetters]
- series: {zhenping_dead_letters_total: _x55 1x5}
  fires: [ZhenpingDeadLetters]
- series: {zhenping_copier_up: 1x50 0x9}
  fires: [ZhenpingRedisBehind]
- series: {zhenping_alerts_lag: 0x45 2x14}
  fires: [ZhenpingRedisBehind]
- series: {zhenping_drift: 0x30 1x29}
  fires: [ZhenpingDrift]
- series: {zhenping_model_refused: 0x50 1x9}
  fires: [ZhenpingBundleRefused]
- series: {zhenping_lost_records_total: 0x50 400x9}
  fires: [ZhenpingRecordsLost]
- series: {zhenping_lost_records_total: _x50 400x10}
  fires: [ZhenpingRecordsLost]
- series:
    zhenping_fields_total{outcome="read"}: 0+1x60
  fires: [ZhenpingFieldUnreadable]
- series: {zhenping_redis_evicting: 0x50 1 0x8}
  fires: [ZhenpingRedisEvicts]
- series:
    zhenping_store_up{job="desk"}: 1x40
  fires: [ZhenpingGone]
- series:
    zhenping_store_up{job="desk"}: 1x50 0x9
  fires: [ZhenpingStoreBehind]
- series:
    zhenping_store_lag{job="desk"}: 0x45 2x14
  fires: [ZhenpingStoreBehind]
- series:
    zhenping_store_lag{job="desk"}: 0x48 30000 29000 32000 31000 34000 33000 36000 35000 38000 37000 40000 39000
  fires: [ZhenpingStoreBehind]
