ARG BASE_IMAGE=docker.io/library/debian:bookworm-20250908-slim

FROM ${BASE_IMAGE} AS python
# Debian keeps only the newest version of a package, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get upgrade --yes \
    && apt-get install --yes --no-install-recommends ca-certificates python3 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin PYTHONUNBUFFERED=1


FROM python AS build
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv

# "cpu" for no torch, or one of PyTorch's CUDA builds, such as "cu130".
ARG TORCH_BUILD=cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH_BUILD}
ARG PIP_CERT
ARG PIP_FIND_LINKS
# Debian's pip is too old for the way that PyTorch's index spells some names.
RUN pip install --no-cache-dir pip==25.2 \
    && if [ "$TORCH_BUILD" != cpu ]; then \
        pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0; \
    fi

# An empty boxscore brings in the dependencies, so that a change to the code keeps their layer.
WORKDIR /source
COPY LICENSE pyproject.toml ./
# pyproject.toml states the versions. numba and PyArrow ship tests, and torch its headers.
# hadolint ignore=DL3003,DL3013
RUN mkdir -p client/boxscore server/boxscore_server \
    && echo '__version__ = "0"' > client/boxscore/version.py \
    && touch README.md \
    && pip install --no-cache-dir ".[cpu-server,tables,label-studio,cvat]" \
    && pip uninstall --yes boxscore \
    && cd /opt/venv/lib/*/site-packages \
    && rm -rf numba/tests pyarrow/include pyarrow/tests torch/include torch/test


FROM build AS dependencies
RUN pip uninstall --yes pip


FROM build AS package
ARG PIP_CERT
ARG PIP_FIND_LINKS
COPY client client
COPY server server
RUN pip install --no-cache-dir --no-deps --root /package .


FROM python
RUN useradd --uid 10001 --user-group --home-dir /nonexistent --shell /bin/false boxscore \
    && install --directory --owner boxscore /run/relay
COPY --from=dependencies /opt/venv /opt/venv
COPY --from=package /package/opt/venv /opt/venv
COPY deploy/image /opt/boxscore
# COPY keeps the checkout's modes, which may be for its owner alone.
RUN python /opt/boxscore/kernels.py && chmod -R a+rX /opt/boxscore

LABEL org.opencontainers.image.title=boxscore org.opencontainers.image.licenses=Apache-2.0
# GKE mounts the NVIDIA driver here, and does not tell the loader.
ENV BOXSCORE_HOST=0.0.0.0 LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
EXPOSE 50051 8051
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["python", "-I", "-S", "/opt/boxscore/health.py"]
ENTRYPOINT ["python", "/opt/boxscore/entrypoint.py"]
CMD ["serve"]
