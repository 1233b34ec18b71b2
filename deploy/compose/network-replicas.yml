# Takes the place of network.yml after replicas.yml. Other machines reach only HAProxy.
services:
  boxscore:
    environment:
      BOXSCORE_ALLOW_ANONYMOUS: "false"
      BOXSCORE_TOKEN: ${BOXSCORE_TOKEN:?set it in .env, since other machines will be able to call}

  haproxy:
    ports: !override
      - ${BOXSCORE_PORT:-50051}:50051
      - ${BOXSCORE_HTTP_PORT:-8051}:8051
    sysctls:
      net.ipv4.ip_default_ttl: 64
