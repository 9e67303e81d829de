#!/usr/bin/env bash
# As much of the official Postgres image's behaviour as the Compose file and the stack rely on.
set -euo pipefail
if [ ! -e "$PGDATA/ready" ]; then
    rm -rf "${PGDATA:?}"/*
    printf '%s\n' "$POSTGRES_PASSWORD" >/tmp/password
    initdb --username="$POSTGRES_USER" --pwfile=/tmp/password --auth-local=trust --auth-host=scram-sha-256 --encoding=UTF8
    echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
    echo "CREATE DATABASE \"$POSTGRES_DB\"" | postgres --single postgres
    touch "$PGDATA/ready"
fi
exec postgres -c 'listen_addresses=*'
