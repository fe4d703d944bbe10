# docs/operations.md says what to put in .env.
name: eliteplm

x-eliteplm: &eliteplm
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: cpu
    args:
      TORCH_INDEX: ${TORCH_INDEX:?}
  environment:
    DATABASE_URL: postgres://eliteplm:${POSTGRES_PASSWORD:?}@postgres:5432/eliteplm
    CELERY_BROKER_URL: redis://redis:6379/0
    ELITEPLM_BASE_URL: https://${DOMAIN:?}
    ELITEPLM_PROXIES: "1"
  volumes: [data:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, eliteplm, doctor, database, broker, disk]
    interval: 60s
    timeout: 30s
  init: true
  restart: unless-stopped
  stop_grace_period: 20s

services:
  web:
    <<: *eliteplm
    command: [serve, --only, web, --host, 0.0.0.0, --port, "8000", --web-workers, "2"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/ready/')"]
      interval: 10s
      start_period: 60s

  quick:
    <<: *eliteplm
    command: [serve, --only, quick]

  models:
    <<: *eliteplm
    command: [serve, --only, model]

  gpu-models:
    <<: *eliteplm
    profiles: [gpu]
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    command: [serve, --only, model]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: eliteplm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, eliteplm]
      interval: 5s
    restart: unless-stopped

  # It needs no volume: jobs are rows in the database, and a lost message is sent again.
  redis:
    image: redis:7
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${DOMAIN:?}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
    restart: unless-stopped

volumes: {data: {}, postgres: {}, certificates: {}}
