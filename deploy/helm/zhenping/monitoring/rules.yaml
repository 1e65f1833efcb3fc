# Prometheus alert rules. docs/runbook.md has a section for each.
groups:
  - name: zhenping
    rules:
      - alert: ZhenpingGone
        expr: |
          group by (namespace, job) (
            last_over_time(zhenping_scoring_up[1d]) or last_over_time(zhenping_store_up[1d])
          ) unless group by (namespace, job) (zhenping_scoring_up or zhenping_store_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No pod of {{ $labels.job }} answers.

      - alert: ZhenpingCannotScore
        expr: min by (namespace, job) (zhenping_scoring_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A consumer of {{ $labels.job }} cannot read or deliver. Its /readyz says why.

      - alert: ZhenpingLagWithoutProgress
        expr: |
          max by (namespace, job) (zhenping_lag) > 0
            unless sum by (namespace, job) (rate(zhenping_batches_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Reviews wait for {{ $labels.job }}, which commits nothing.

      - alert: ZhenpingFallingBehind
        expr: |
          max by (namespace, job) (zhenping_lag) > 10000
            and max by (namespace, job) (delta(zhenping_lag[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The lag of {{ $labels.job }} keeps growing.

      - alert: ZhenpingRecordsLost
        # A loss that is found at the start comes before the first scrape, unseen by increase().
        expr: |
          sum by (namespace, job, topic) (
            increase(zhenping_lost_records_total[30m]) > 0
              or (
                last_over_time(zhenping_lost_records_total[30m])
                  unless last_over_time(zhenping_lost_records_total[1d] offset 30m)
              )
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka removed records of {{ $labels.topic }} before {{ $labels.job }} read them.

      - alert: ZhenpingDeadLetters
        # A reason's series begins with its first letter, which increase() cannot see.
        expr: |
          sum by (namespace, job, reason) (
            increase(zhenping_dead_letters_total[15m]) > 0
              or (zhenping_dead_letters_total unless zhenping_dead_letters_total offset 15m)
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} wrote dead letters for the reason {{ $labels.reason }}."

      - alert: ZhenpingFieldUnreadable
        expr: |
          sum by (namespace, job, field) (increase(zhenping_fields_total{outcome="unreadable"}[1h])) >= 5
            >= 0.9 * sum by (namespace, job, field) (increase(zhenping_fields_total[1h]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} can hardly ever read {{ $labels.field }}, so its mapping is wrong."

      - alert: ZhenpingRedisBehind
        # Alerts that are just passing through make a lag too, so it must be large, or never clear.
        expr: |
          min by (namespace, job) (zhenping_copier_up) == 0
            or max by (namespace, job) (zhenping_alerts_lag) > 5000
            or max by (namespace, job) (zhenping_alerts_lag > 0 and resets(zhenping_alerts_lag[5m]) == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The alerts of {{ $labels.job }} wait in Kafka, and programs do not see them.

      - alert: ZhenpingRedisEvicts
        expr: max by (namespace, job) (max_over_time(zhenping_redis_evicting[15m])) == 1
        labels: {severity: critical}
        annotations:
          summary: Redis is full, and evicts the alerts of {{ $labels.job }}.

      - alert: ZhenpingStoreBehind
        expr: |
          min by (namespace, job) (zhenping_store_up) == 0
            or max by (namespace, job) (zhenping_store_lag > 20000 and delta(zhenping_store_lag[5m]) >= 0)
            or max by (namespace, job) (zhenping_store_lag > 0 and resets(zhenping_store_lag[5m]) == 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Verdicts wait in Kafka for {{ $labels.job }}, and staff do not see them.

      - alert: ZhenpingDrift
        expr: avg by (namespace, job, signal) (avg_over_time(zhenping_drift[15m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The reviews of {{ $labels.job }} have drifted from the model's, in {{ $labels.signal }}.

      - alert: ZhenpingBundleRefused
        expr: max by (namespace, job) (zhenping_model_refused) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} refused its bundle or themes file. A new pod will not start."
