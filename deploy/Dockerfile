# The stack's other services, each with its settings. A mount would keep the checkout's owner and
# modes, so after a clone under umask 077 their users could not read it.

ARG PROMETHEUS_IMAGE=docker.io/prom/prometheus:v3.5.0
ARG GRAFANA_IMAGE=docker.io/grafana/grafana:12.1.1
ARG HAPROXY_IMAGE=docker.io/library/haproxy:3.2.25-alpine

FROM ${PROMETHEUS_IMAGE} AS prometheus
COPY --chown=65534 prometheus /etc/prometheus

FROM ${GRAFANA_IMAGE} AS grafana
COPY --chown=472 grafana /etc/grafana/provisioning

FROM ${HAPROXY_IMAGE} AS haproxy
COPY --chown=99 haproxy /usr/local/etc/haproxy
