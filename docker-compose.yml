# The service, Prometheus and Grafana, for this machine only. The profiles add a watcher for
# Label Studio or CVAT, and `job` runs a command on files. See docs/guides/deployment.md.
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

# Before version 28, Docker lets other machines reach a container even if its ports are published on
# loopback. A packet with a time to live of 1 is never routed on, so no reply leaves this machine.
x-this-machine-only: &this-machine-only
  sysctls:
    net.ipv4.ip_default_ttl: 1

# These containers start as root only to become the owner of /data. They then keep no capability.
x-as-owner: &as-owner
  <<: *hardened
  build: .
  user: "0"
  cap_add: [SETUID, SETGID, SETPCAP]
  working_dir: /data
  command: []
  healthcheck: {disable: true}

x-watcher: &watcher
  <<: *as-owner
  depends_on:
    boxscore: {condition: service_healthy}
    relay: {condition: service_started}
  volumes:
    - ${BOXSCORE_DATA:-.}:/data:ro
    - relay:/run/relay

x-watcher-environment: &watcher-environment
  BOXSCORE_SERVER: boxscore:50051
  BOXSCORE_TOKEN:
  BOXSCORE_WATCH_GOLD:
  BOXSCORE_WATCH_SPEC:
  BOXSCORE_WATCH_REQUIRE:
  BOXSCORE_WATCH_POLL_SECONDS:
  SSL_CERT_FILE: ${BOXSCORE_WATCH_CA_FILE:-/etc/ssl/certs/ca-certificates.crt}

services:
  boxscore:
    <<: [*hardened, *this-machine-only]
    build: .
    image: boxscore:cpu
    ports:
      - 127.0.0.1:${BOXSCORE_PORT:-50051}:50051
      - 127.0.0.1:${BOXSCORE_HTTP_PORT:-8051}:8051
    environment:
      # Safe while only this machine gets replies. A token is still enforced if there is one.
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
    sysctls:
      # As above. An Alertmanager on another machine needs a higher value.
      net.ipv4.ip_default_ttl: ${PROMETHEUS_TTL:-1}
    networks:
      default:
        # With a profile off, its name would have no address, and every look-up would log an error.
        aliases: [watch-label-studio, watch-cvat]
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - prometheus:/prometheus

  grafana:
    <<: [*hardened, *this-machine-only]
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

  label-studio:
    <<: *watcher
    profiles: [label-studio]
    entrypoint: [/opt/boxscore/as-owner.sh, python, /opt/boxscore/watcher.py, label-studio]
    networks:
      default:
        aliases: [watch-label-studio]
    environment:
      <<: *watcher-environment
      LABEL_STUDIO_URL:
      LABEL_STUDIO_API_KEY:
      LABEL_STUDIO_PROJECT:

  cvat:
    <<: *watcher
    profiles: [cvat]
    entrypoint: [/opt/boxscore/as-owner.sh, python, /opt/boxscore/watcher.py, cvat]
    networks:
      default:
        aliases: [watch-cvat]
    environment:
      <<: *watcher-environment
      CVAT_URL:
      CVAT_ACCESS_TOKEN:
      CVAT_PROJECT:
      BOXSCORE_WATCH_OPEN_ISSUES:
      BOXSCORE_WATCH_ACCEPT:
      BOXSCORE_WATCH_REJECT:

  # It passes the watchers' calls on to a tool at this machine's localhost, and listens on no port.
  relay:
    <<: *hardened
    profiles: [label-studio, cvat]
    build: .
    entrypoint: [python, /opt/boxscore/relay.py]
    healthcheck: {disable: true}
    network_mode: host
    environment:
      LABEL_STUDIO_URL:
      CVAT_URL:
    volumes:
      - relay:/run/relay

  # docker compose run --rm --volume /path/to/exports:/data job compare gold.json vendor
  job:
    <<: *as-owner
    profiles: [job]
    # The image is built only if it is missing, so that a pipeline does not wait for each run.
    pull_policy: never
    restart: "no"
    entrypoint: [/opt/boxscore/as-owner.sh, python, /opt/boxscore/entrypoint.py]
    network_mode: none
    volumes:
      - ${BOXSCORE_DATA:-.}:/data

networks:
  default:
    # The time to live above holds only for IPv4, and an engine may turn IPv6 on by default.
    enable_ipv6: false

volumes:
  prometheus:
  grafana:
  relay:
