global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml, watch-alerts.yml]

scrape_configs:
  - job_name: boxscore
    # The name has an address for each replica, whether there is one or many.
    dns_sd_configs:
      - names: [boxscore]
        type: A
        port: 8051
        refresh_interval: 5s

  # Each of these names leads to a watcher if it runs, and always to Prometheus itself. So a profile
  # that is off leaves no target that is down.
  - job_name: watch-label-studio
    dns_sd_configs:
      - {names: [watch-label-studio], type: A, port: 9090, refresh_interval: 5s}
    metric_relabel_configs: &only-the-watchers-series
      - {source_labels: [__name__], regex: boxscore_.*, action: keep}

  - job_name: watch-cvat
    dns_sd_configs:
      - {names: [watch-cvat], type: A, port: 9090, refresh_interval: 5s}
    metric_relabel_configs: *only-the-watchers-series
