# Debian's programs, which stand in for the registry's images where an engine lacks those.
FROM localhost/boxscore-base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends busybox haproxy prometheus \
    && rm -rf /var/lib/apt/lists/* /etc/prometheus \
    && install --directory --owner 65534 /prometheus
