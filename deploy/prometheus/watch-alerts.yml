groups:
  - name: boxscore-watch
    rules:
      - alert: BoxscoreWatcherGone
        # A watcher is optional, so only one that was running in the last hour is missed.
        expr: >-
          count by (job) (last_over_time(boxscore_watch_waiting_tasks[1h]))
          unless count by (job) (boxscore_watch_waiting_tasks)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The watcher has stopped. Its log says why, such as a token that has expired.

      - alert: BoxscoreWatcherFailing
        expr: rate(boxscore_watch_errors_total[2m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps failing to poll or to write. Its log has the cause."

      - alert: BoxscoreWorkUnreadable
        expr: delta(boxscore_watch_tasks{verdict="unreadable"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not read some work. Its log names the tasks."
