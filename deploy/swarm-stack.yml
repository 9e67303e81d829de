# A stack for Docker Swarm. docs/clusters.md says how to deploy it.
# It publishes no port, since a swarm would publish it on every interface of every node.
version: "3.8"

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17-alpine}
    user: postgres
    environment:
      POSTGRES_USER: blondie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      POSTGRES_DB: blondie
    volumes:
      - history:/var/lib/postgresql/data
    networks: [storage]
    configs:
      - {source: no-superuser, target: /no-superuser.sh}
    # A swarm's name leads to no task until this has passed, so no coordinator ever logs in as a superuser.
    healthcheck:
      test: pg_isready --host=127.0.0.1 && PGUSER=blondie PGPASSWORD=$$POSTGRES_PASSWORD sh /no-superuser.sh
      interval: 2s
      retries: 60
    deploy:
      endpoint_mode: dnsrr
      # The volume lives on one node, so the server has to stay there.
      placement:
        constraints: [node.labels.blondie.history == true]

  coordinator:
    image: ${BLONDIE_IMAGE:?set BLONDIE_IMAGE}
    command: coordinator ${BLONDIE_PRESET:-blondie-2001} --listen 0.0.0.0:7424 ${BLONDIE_FLAGS:-}
    environment:
      DATABASE_URL: postgres://blondie@postgres/blondie
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      BLONDIE_TOKEN_FILE: /run/secrets/token
    secrets: [token]
    networks: [storage, games]
    deploy:
      endpoint_mode: dnsrr

  worker:
    image: ${BLONDIE_IMAGE:?set BLONDIE_IMAGE}
    command: worker --coordinator http://coordinator:7424
    environment:
      BLONDIE_TOKEN_FILE: /run/secrets/token
    secrets: [token]
    networks: [games]
    deploy:
      endpoint_mode: dnsrr
      replicas: ${BLONDIE_WORKERS:-16}

networks:
  storage:
    internal: true
  games:
    internal: true

# A swarm never changes a config that it has stored, so a changed script needs a new name here.
configs:
  no-superuser:
    file: ./no-superuser.sh

secrets:
  token:
    external: true
    name: ${BLONDIE_TOKEN_SECRET:-blondie_token}

volumes:
  history:
