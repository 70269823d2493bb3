# PQLAB_URL=https://your-host:8443 docker compose up --build
# docs/deployment.md has the rest.
name: pqlab

x-confined: &confined
  user: "999:999"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-pqlab: &pqlab
  <<: *confined
  build: .
  init: true

x-often: &often
  interval: 10s
  timeout: 5s
  retries: 12

x-log: &log
  PQLAB_LOG_FORMAT: ${PQLAB_LOG_FORMAT:-text}
  PQLAB_LOG_LEVEL: ${PQLAB_LOG_LEVEL:-info}

services:
  prepare:
    <<: *pqlab
    restart: "no"
    network_mode: none
    command: >-
      pqlab team prepare --dir /var/lib/pqlab --url ${PQLAB_URL:-https://localhost:8443}
      --postgres postgres:5432 --redis redis:6379 --redis-bind 0.0.0.0
      --public-redis-port ${PQLAB_REDIS_PORT:-6380} --name api
    volumes:
      - server:/var/lib/pqlab/server
      - postgres-secret:/var/lib/pqlab/postgres
      - redis-settings:/var/lib/pqlab/redis
      - invitation:/var/lib/pqlab/invitation

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: pqlab
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD_FILE: /var/lib/pqlab/postgres/password
    volumes:
      - postgres-secret:/var/lib/pqlab/postgres:ro
      - postgres-data:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, pqlab, -d, postgres]
    depends_on:
      prepare: { condition: service_completed_successfully }

  redis:
    <<: *confined
    image: redis:7.2-bookworm
    command: redis-server /var/lib/pqlab/redis/redis.conf
    ports: ["${PQLAB_REDIS_PORT:-6380}:6379"]
    volumes:
      - redis-settings:/var/lib/pqlab/redis:ro
    healthcheck:
      <<: *often
      # It has no password, so a refusal is the healthy answer.
      test: redis-cli -p 6379 --tls --cacert /var/lib/pqlab/redis/ca.pem ping | grep -q NOAUTH
    depends_on:
      prepare: { condition: service_completed_successfully }

  api:
    <<: *pqlab
    command: >-
      pqlab serve --host 0.0.0.0 --port 8443 --url ${PQLAB_URL:-https://localhost:8443}
      --data-dir /var/lib/pqlab/server --ca-file /var/lib/pqlab/server/tls/ca.pem
      --tls-cert /var/lib/pqlab/server/tls/server.pem --tls-key /var/lib/pqlab/server/tls/server.key
      --no-agent --agent-invitation /var/lib/pqlab/invitation/token --workers ${PQLAB_WORKERS:-1}
    environment:
      <<: *log
      PQLAB_PROXY: ${PQLAB_PROXY:-}
      PQLAB_KEEP_SAMPLES_DAYS: ${PQLAB_KEEP_SAMPLES_DAYS:-}
    # Each replica takes one port of a range, such as PQLAB_PORT=8443-8444.
    deploy:
      replicas: ${PQLAB_REPLICAS:-1}
    ports: ["${PQLAB_PORT:-8443}:8443"]
    volumes:
      - server:/var/lib/pqlab/server
      - invitation:/var/lib/pqlab/invitation
      - revocations:/var/lib/pqlab/revocations
    networks: [default, database]
    healthcheck:
      <<: *often
      # An upgrade backs up and migrates before it listens.
      start_period: 10m
      test: curl -fsS --cacert /var/lib/pqlab/server/tls/ca.pem https://localhost:8443/api/health
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  # Docker would restart it after any exit, so once revoked it stays idle and unhealthy.
  agent:
    <<: *pqlab
    command: >-
      pqlab agent run --home /var/lib/pqlab/agent --server https://api:8443
      --invitation-file /var/lib/pqlab/invitation/token --ca-file /var/lib/pqlab/invitation/ca.pem
      --broker rediss://redis:6379/0 --when-revoked wait
    environment: *log
    volumes:
      # The host's measuring lock. If it is absent Docker makes a folder, which locks as well.
      - /tmp/pqlab-measuring.lock:/tmp/pqlab-measuring.lock:ro
      - agent:/var/lib/pqlab/agent
      - invitation:/var/lib/pqlab/invitation:ro
    healthcheck:
      <<: *often
      # Seldom, since it takes CPU time on a machine that may be measuring.
      interval: 5m
      start_period: 1m
      retries: 2
      test: pqlab agent status --home /var/lib/pqlab/agent
    depends_on:
      api: { condition: service_healthy }

networks:
  database:
    internal: true

volumes:
  server:
  postgres-secret:
  postgres-data:
  redis-settings:
  invitation:
  agent:
  revocations:
