global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: boxscore
    # The name has an address for each replica, whether there is one or many.
    dns_sd_configs:
      - names: [boxscore]
        type: A
        port: 8051
        refresh_interval: 5s

  - job_name: boxscore-watch
    # The name has an address for each watcher that runs, and always one for Prometheus itself. So
    # a profile that is off leaves no target that is down.
    dns_sd_configs:
      - names: [watchers]
        type: A
        port: 9090
        refresh_interval: 5s
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: boxscore_.*
        action: keep
