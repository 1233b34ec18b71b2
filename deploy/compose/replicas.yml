# REPLICAS=4 docker compose -f docker-compose.yml -f deploy/compose/replicas.yml up
services:
  boxscore:
    ports: !reset []
    environment:
      BOXSCORE_THREADS: ${BOXSCORE_THREADS:-2}
      # Longer than HAProxy takes to see that a replica is unready.
      BOXSCORE_NOTICE_SECONDS: 3
    deploy:
      replicas: ${REPLICAS:-3}

  haproxy:
    build: {context: deploy, target: haproxy}
    pull_policy: build
    depends_on: [boxscore]
    ports:
      - 127.0.0.1:${BOXSCORE_PORT:-50051}:50051
      - 127.0.0.1:${BOXSCORE_HTTP_PORT:-8051}:8051
    sysctls:
      # No reply leaves this machine. docker-compose.yml says why.
      net.ipv4.ip_default_ttl: 1
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    logging:
      driver: local
