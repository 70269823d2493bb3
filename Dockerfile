FROM rust:1-slim-bookworm AS rust
FROM node:22-bookworm-slim AS node

FROM python:3.13-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends build-essential \
    && rm -rf /var/lib/apt/lists/*
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=node /usr/local /opt/node
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo \
    PATH=$PATH:/usr/local/cargo/bin:/opt/node/bin
WORKDIR /src
COPY . .
RUN make wheel \
    && python -m venv /opt/pqlab \
    && /opt/pqlab/bin/pip install --no-cache-dir -c requirements.txt "$(echo dist/pqlab-*.whl)[quantum]"

FROM python:3.13-slim-bookworm
# 999 is also the user of the PostgreSQL and Redis images, so each can read its own secrets.
RUN apt-get update && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 999 pqlab && useradd --uid 999 --gid 999 --create-home pqlab \
    && for name in server postgres redis invitation agent revocations; do \
        install -d -o pqlab -g pqlab -m 700 /var/lib/pqlab/$name; done
COPY --from=build /opt/pqlab /opt/pqlab
ENV PATH=/opt/pqlab/bin:$PATH PQLAB_DATA_DIR=/var/lib/pqlab/server \
    PQLAB_AGENT_HOME=/var/lib/pqlab/agent PQLAB_AGENT_CONFIG=/var/lib/pqlab/agent/agent.toml \
    PQLAB_REVOCATION_LOG=/var/lib/pqlab/revocations/log.jsonl
USER 999:999
CMD ["pqlab", "--help"]
