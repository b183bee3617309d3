# ixw and its Postgres on one machine. In this folder: cp env.example .env, fill it in, docker compose up -d
services:
  ixw:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: ixw
    command: serve --addr=:8080 --log-format=json ${IXW_FLAGS:-}
    environment:
      DATABASE_URL: postgres://ixw@postgres/ixw?sslmode=disable
      # Apart from the URL, where it would need percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      GITHUB_TOKEN: ${GITHUB_TOKEN:-}
      GITHUB_APP_ID: ${GITHUB_APP_ID:-}
      GITHUB_APP_PRIVATE_KEY: ${GITHUB_APP_PRIVATE_KEY:-}
      IXW_ADMIN_TOKEN: ${IXW_ADMIN_TOKEN:-}
      IXW_READ_TOKEN: ${IXW_READ_TOKEN:-}
      IXW_WEBHOOK_SECRET: ${IXW_WEBHOOK_SECRET:-}
      IXW_ALERT_WEBHOOK: ${IXW_ALERT_WEBHOOK:-}
      IXW_ALERT_SECRET: ${IXW_ALERT_SECRET:-}
      IXW_PUBLIC_URL: ${IXW_PUBLIC_URL:-}
      IXW_ATTACHMENT_DAYS: ${IXW_ATTACHMENT_DAYS:-}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    volumes:
      - /tmp # downloads in progress
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: ixw
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    healthcheck:
      # Over TCP, which the temporary server of a first start does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ixw]
      interval: 2s
      retries: 60
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256m
    restart: unless-stopped

volumes:
  postgres:
