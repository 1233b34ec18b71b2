# Serves other machines, which must send the token. Prometheus and Grafana stay on this machine.
# docker compose -f docker-compose.yml -f deploy/compose/network.yml up
services:
  boxscore:
    ports: !override
      - ${BOXSCORE_PORT:-50051}:50051
      - ${BOXSCORE_HTTP_PORT:-8051}:8051
    sysctls:
      net.ipv4.ip_default_ttl: 64
    environment:
      BOXSCORE_ALLOW_ANONYMOUS: "false"
      BOXSCORE_TOKEN: ${BOXSCORE_TOKEN:?set it in .env, since other machines will be able to call}
