# The service, Prometheus and Grafana, on loopback only. See docs/deployment.md for the overlays.
name: boxscore

x-hardened: &hardened
  # The images are built here. One of the same name in a registry would be a stranger's.
  pull_policy: build
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

services:
  boxscore:
    <<: *hardened
    build: .
    image: boxscore:cpu
    ports:
      - 127.0.0.1:${BOXSCORE_PORT:-50051}:50051
      - 127.0.0.1:${BOXSCORE_HTTP_PORT:-8051}:8051
    environment:
      # Safe while the ports are on loopback. A token is still enforced if there is one.
      BOXSCORE_ALLOW_ANONYMOUS: "true"
      # These are passed on if the shell or .env sets them.
      BOXSCORE_TOKEN:
      BOXSCORE_WORKERS:
      BOXSCORE_THREADS:
      BOXSCORE_MAX_BATCH_PAIRS:
      BOXSCORE_MAX_QUEUE_PAIRS:
      BOXSCORE_MAX_WAIT_MS:
      BOXSCORE_STALL_SECONDS:
      BOXSCORE_CORS_ORIGINS:
      BOXSCORE_LOG_FORMAT:
    # The server drains for at most 20 s, and closes within 2 s more.
    stop_grace_period: 30s

  prometheus:
    <<: *hardened
    build: {context: deploy, target: prometheus}
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - prometheus:/prometheus

  grafana:
    <<: *hardened
    build: {context: deploy, target: grafana}
    depends_on: [prometheus]
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    environment:
      # Anyone on this machine may look. Nobody can log in, so the default password opens nothing.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/boxscore.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - grafana:/var/lib/grafana

volumes:
  prometheus:
  grafana:
