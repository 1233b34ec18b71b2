# The stack's other services, each with its settings. A mount would keep the checkout's owner and
# modes, so after a clone under umask 077 their users could not read it.

FROM docker.io/prom/prometheus:v3.5.0 AS prometheus
COPY --chown=65534 prometheus /etc/prometheus

FROM docker.io/grafana/grafana:12.1.1 AS grafana
COPY --chown=472 grafana /etc/grafana/provisioning

FROM docker.io/library/haproxy:3.2.25-alpine AS haproxy
COPY --chown=99 haproxy /usr/local/etc/haproxy
