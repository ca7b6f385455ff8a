# NOT RUN: see "What was checked" in docs/deploying.md, which also has the steps.
#
# Two servers on one ClickHouse, behind nginx, which ends TLS.

name: wakeline

x-serve: &serve
  image: wakeline
  restart: unless-stopped
  environment:
    WAKELINE_STORE: clickhouse://wakeline:${CLICKHOUSE_PASSWORD:?set it in deploy/.env, in letters and digits}@clickhouse:8123/wakeline
  depends_on:
    clickhouse:
      condition: service_healthy
  # Open requests get ten seconds.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.11
    restart: unless-stopped
    environment:
      CLICKHOUSE_DB: wakeline
      CLICKHOUSE_USER: wakeline
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      # By its name, as during its first start it listens on loopback alone.
      test: [CMD, wget, --quiet, --spider, "http://clickhouse:8123/ping"]
      interval: 5s
      retries: 24

  # Also folds, alerts and prunes. It comes back under the same name, and takes up its lease.
  worker:
    <<: *serve
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    hostname: worker
    command: [serve, --no-otlp-ports, --worker]
    volumes:
      - worker:/var/lib/wakeline

  serve:
    <<: *serve
    pull_policy: never
    command: [serve, --no-otlp-ports]
    volumes:
      - serve:/var/lib/wakeline

  balancer:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - "${WAKELINE_PORT:-443}:443"
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      # nginx looks their addresses up as it starts.
      worker:
        condition: service_started
        restart: true
      serve:
        condition: service_started
        restart: true

volumes:
  clickhouse:
  worker:
  serve:
