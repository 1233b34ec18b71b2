# For `promtool test rules`. Each case lists every alert that fires, so a false alarm fails it too.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a busy, healthy service whose callers make mistakes
    interval: 1m
    input_series:
      - &a_ready {series: 'boxscore_ready{instance="a"}', values: 1x30}
      - &requests {series: 'boxscore_requests_total{instance="a",code="OK"}', values: 0+1000x30}
      - {series: 'boxscore_requests_total{instance="a",code="INVALID_ARGUMENT"}', values: 0+500x30}
      - {series: 'boxscore_rejections_total{instance="a",reason="invalid_box"}', values: 0+500x30}
      - {series: 'boxscore_rejections_total{instance="a",reason="overloaded"}', values: 0+5x30}
      - {series: 'boxscore_process_start_time_seconds{instance="a"}', values: 1x10 2x20}
      - {series: 'boxscore_gpu_failures_total{instance="a"}', values: 1x30}
      - {series: 'boxscore_queue_wait_seconds_bucket{instance="a",le="0.5"}', values: 0+995x30}
      - &waits_1s {series: 'boxscore_queue_wait_seconds_bucket{instance="a",le="1.0"}', values: 0+1000x30}
      - &waits {series: 'boxscore_queue_wait_seconds_bucket{instance="a",le="+Inf"}', values: 0+1000x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - name: the only replica turns unready
    interval: 1m
    input_series:
      - {series: 'boxscore_ready{instance="a"}', values: 1x4 0x25}
    promql_expr_test:
      - expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})'
        eval_time: 6m
        exp_samples: []
      - &down
        expr: *firing
        eval_time: 8m
        exp_samples: [{labels: '{alertname="BoxscoreDown"}', value: 1}]

  - name: the only replica leaves DNS
    interval: 1m
    input_series:
      - {series: 'boxscore_ready{instance="a"}', values: 1x4 stale}
    promql_expr_test: [*down]

  - name: of three replicas, one is stalled and one does not answer
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'boxscore_ready{instance="b"}', values: 0x30}
      - {series: 'up{job="boxscore",instance="c"}', values: 0x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="BoxscoreReplicaUnready",instance="b"}', value: 1}
          - {labels: '{alertname="BoxscoreReplicaUnready",instance="c"}', value: 1}

  - name: a replica is stopped, and another is replaced
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'up{job="boxscore",instance="a"}', values: 1x30}
      - {series: 'up{job="boxscore",instance="b"}', values: 1x1 stale}
      - {series: 'up{job="boxscore",instance="new b"}', values: _x4 1x26}
      - {series: 'up{job="boxscore",instance="c"}', values: 1x14 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 26m
        exp_samples: [{labels: '{alertname="BoxscoreReplicaGone"}', value: 1}]

  - name: a crash loop
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'boxscore_process_start_time_seconds{instance="a"}', values: 0+60x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="BoxscoreRestarting",instance="a"}', value: 1}]

  - name: the worker raises, and recovers
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'boxscore_requests_total{instance="a",code="INTERNAL"}', values: 0 0 6x28}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="BoxscoreInternalErrors",instance="a"}', value: 1}]
      - {expr: *firing, eval_time: 15m, exp_samples: []}

  - name: overload
    interval: 1m
    input_series:
      - *a_ready
      - *requests
      - {series: 'boxscore_requests_total{instance="a",code="UNAVAILABLE"}', values: 0+250x30}
      - {series: 'boxscore_rejections_total{instance="a",reason="overloaded"}', values: 0+250x30}
    alert_rule_test:
      - alertname: BoxscoreOverloaded
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 20% of requests find a full queue. Add replicas.}

  - name: a slow queue
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'boxscore_queue_wait_seconds_bucket{instance="a",le="0.5"}', values: 0+900x30}
      - *waits_1s
      - *waits
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="BoxscoreQueueSlow",instance="a"}', value: 1}]

  - name: a GPU fails once
    interval: 1m
    input_series:
      - *a_ready
      - {series: 'boxscore_gpu_failures_total{instance="a"}', values: 0x4 1x25}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="BoxscoreGpuFailing",instance="a"}', value: 1}]
      - {expr: *firing, eval_time: 25m, exp_samples: []}
