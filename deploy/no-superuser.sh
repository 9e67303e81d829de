#!/bin/sh
# The Postgres image makes its first user a superuser, who may run programs on the server. This renames that user to
# blondie_admin, without a password, and gives its name, its password and its data to a user with no such rights.
# It does nothing where that has been done, and may be interrupted. The PG* variables say how to log in.
set -eu
run() { psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$@"; }

is_superuser=$(run --command 'SHOW is_superuser')
[ "$is_superuser" = on ] || exit 0

run <<'SQL'
SELECT format('CREATE ROLE %I', name) FROM unnest(ARRAY['blondie_next', 'blondie_reader']) name
WHERE to_regrole(name) IS NULL \gexec
SQL

# REASSIGN OWNED refuses the first user, who also owns the system's tables.
run --command "SELECT datname FROM pg_database WHERE NOT datistemplate AND datname <> 'postgres'" | while read -r name; do
    PGDATABASE=$name run <<'SQL'
WITH schemas AS (SELECT * FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'),
owned (kind, name, owner) AS (
    SELECT 'DATABASE', quote_ident(datname), datdba FROM pg_database WHERE datname = current_database()
    UNION ALL SELECT 'SCHEMA', quote_ident(nspname), nspowner FROM schemas
    UNION ALL SELECT 'TABLE', oid::regclass::text, relowner FROM pg_class
        WHERE relnamespace IN (SELECT oid FROM schemas) AND relkind IN ('r', 'p', 'v', 'm')
    UNION ALL SELECT 'ROUTINE', oid::regprocedure::text, proowner FROM pg_proc
        WHERE pronamespace IN (SELECT oid FROM schemas)
)
SELECT format('ALTER %s %s OWNER TO blondie_next', kind, name) FROM owned WHERE owner = 'blondie'::regrole \gexec
SQL
done

# Nobody can rename themselves, so a third role does it.
run --single-transaction --file - <<'SQL'
\getenv password PGPASSWORD
CREATE ROLE blondie_renamer SUPERUSER;
SET SESSION AUTHORIZATION blondie_renamer;
ALTER ROLE blondie RENAME TO blondie_admin;
ALTER ROLE blondie_admin PASSWORD NULL;
ALTER ROLE blondie_next RENAME TO blondie;
ALTER ROLE blondie LOGIN CREATEDB PASSWORD :'password';
SET SESSION AUTHORIZATION blondie_admin;
DROP ROLE blondie_renamer;
SQL
