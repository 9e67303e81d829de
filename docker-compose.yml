# docker compose up --scale worker=16
# docs/operations.md lists the variables.

x-blondie: &blondie
  build:
    context: .
    args:
      BUILD_IMAGE: ${BUILD_IMAGE:-rust:1.95-slim-bookworm}
      RUNTIME_IMAGE: ${RUNTIME_IMAGE:-scratch}
  restart: unless-stopped
  cap_drop: [ALL]

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17-alpine}
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: blondie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-blondie}
      POSTGRES_DB: blondie
    volumes:
      - history:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=blondie]
      interval: 2s
      timeout: 5s
      retries: 60

  no-superuser:
    image: ${POSTGRES_IMAGE:-postgres:17-alpine}
    user: postgres
    entrypoint: [sh, /no-superuser.sh]
    environment:
      PGHOST: postgres
      PGUSER: blondie
      PGPASSWORD: ${POSTGRES_PASSWORD:-blondie}
    volumes:
      - ./deploy/no-superuser.sh:/no-superuser.sh:ro
    depends_on:
      postgres:
        condition: service_healthy

  coordinator:
    <<: *blondie
    # Only this project's network and the host's loopback reach the port, so a token is optional.
    command: coordinator ${BLONDIE_PRESET:-blondie-2001} --listen 0.0.0.0:7424 --allow-no-token ${BLONDIE_FLAGS:-}
    environment:
      DATABASE_URL: postgres://blondie@postgres/blondie
      PGPASSWORD: ${POSTGRES_PASSWORD:-blondie}
      BLONDIE_PAGE_URL: http://127.0.0.1:${BLONDIE_PORT:-7424}/
      BLONDIE_TOKEN: ${BLONDIE_TOKEN:-}
    ports:
      - 127.0.0.1:${BLONDIE_PORT:-7424}:7424
    depends_on:
      no-superuser:
        condition: service_completed_successfully

  worker:
    <<: *blondie
    command: worker --coordinator http://coordinator:7424
    read_only: true
    environment:
      BLONDIE_TOKEN: ${BLONDIE_TOKEN:-}
    depends_on:
      - coordinator

volumes:
  history:
