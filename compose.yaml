# Foreread on PostgreSQL, behind TLS. docs/operating.md says what to put in `.env`.

x-foreread: &foreread
  build: .
  restart: unless-stopped
  init: true
  environment:
    FOREREAD_PUBLIC_URL: https://${DOMAIN:?the public host name}
    FOREREAD_DATABASE_URL: postgresql://foreread:${DATABASE_PASSWORD:?letters and digits}@database/foreread
    FOREREAD_METRICS_TOKEN: ${METRICS_TOKEN:-}
    FOREREAD_WIKI_CONTACT: ${WIKI_CONTACT:-}
  # A shared folder, since a local S3 server answers before a file is safely on the disk.
  volumes: [foreread-files:/data]
  depends_on:
    database: { condition: service_healthy }

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    configs: [{ source: caddyfile, target: /etc/caddy/Caddyfile }]
    volumes: [certificates:/data]

  web:
    <<: *foreread
    command: [serve, --host, 0.0.0.0, --no-worker]
    deploy: { replicas: 2 }

  worker:
    <<: *foreread
    command: [worker]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }

  database:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: foreread
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, foreread], interval: 5s }
    volumes: [database:/var/lib/postgresql/data]

configs:
  caddyfile:
    content: |
      {$$DOMAIN} {
        reverse_proxy {
          dynamic a web 8000
          lb_try_duration 5s
        }
      }

volumes:
  certificates:
  database:
  foreread-files: { external: true }
