groups:
  - name: boxscore
    rules:
      - alert: BoxscoreDown
        expr: absent(boxscore_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready. Its log and /healthz say why.

      - alert: BoxscoreReplicaUnready
        expr: boxscore_ready == 0 or up{job="boxscore"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is unready or unreachable. Restart it if it is stalled."

      - alert: BoxscoreReplicaGone
        # A stopped container leaves DNS, and so has no series to alert on.
        expr: count(up{job="boxscore"}) < max_over_time(count(up{job="boxscore"})[1h:1m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value }} replicas are left. Ignore this if you scaled down."

      - alert: BoxscoreRestarting
        expr: changes(boxscore_process_start_time_seconds[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Check its log and its memory limit."

      - alert: BoxscoreInternalErrors
        expr: sum by (instance) (rate(boxscore_requests_total{code="INTERNAL"}[5m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails on requests. Its log has the cause."

      - alert: BoxscoreGpuFailing
        # The server tries the card again at least every 10 minutes.
        expr: increase(boxscore_gpu_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The GPU of {{ $labels.instance }} has failed, so its CPU answers. See its log."

      - alert: BoxscoreOverloaded
        expr: >-
          sum(rate(boxscore_rejections_total{reason="overloaded"}[5m]))
          / sum(rate(boxscore_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests find a full queue. Add replicas."

      - alert: BoxscoreQueueSlow
        expr: >-
          histogram_quantile(0.99,
            sum by (instance, le) (rate(boxscore_queue_wait_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests wait over 0.5 s for a batch on {{ $labels.instance }}. Add replicas."
