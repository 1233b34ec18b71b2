rule_files: [../../deploy/prometheus/watch-alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy watcher with one short outage, and old work that it cannot read
    interval: 1m
    input_series:
      - {series: 'boxscore_watch_waiting_tasks{job="w", instance="a"}', values: 0x30}
      - {series: 'boxscore_watch_errors_total{job="w", instance="a"}', values: 0x15 60x15}
      - {series: 'boxscore_watch_tasks{job="w", instance="a", verdict="unreadable"}', values: 3x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: a watcher that keeps failing, meets work that it cannot read, and then stops
    interval: 1m
    input_series:
      - {series: 'boxscore_watch_waiting_tasks{job="w", instance="a"}', values: 0x20 stale}
      - {series: 'boxscore_watch_errors_total{job="w", instance="a"}', values: 0+60x20}
      - {series: 'boxscore_watch_tasks{job="w", instance="a", verdict="unreadable"}', values: 0x9 1x9}
    alert_rule_test:
      - alertname: BoxscoreWatcherFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, instance: a}
            exp_annotations: {summary: a keeps failing to poll or to write. Its log has the cause.}
      - alertname: BoxscoreWorkUnreadable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, instance: a, verdict: unreadable}
            exp_annotations: {summary: a could not read some work. Its log names the tasks.}
      - alertname: BoxscoreWatcherGone
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: w}
            exp_annotations:
              summary: The watcher has stopped. Its log says why, such as a token that has expired.
