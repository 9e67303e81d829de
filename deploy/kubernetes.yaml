# Postgres, two coordinators and 16 workers. docs/clusters.md says how to deploy them.
# They need the secret `blondie`, with the keys `token` and `postgres-password`, and the image `blondie`.
apiVersion: v1
kind: Service
metadata:
  name: blondie-postgres
spec:
  clusterIP: None
  selector: {app: blondie-postgres}
  ports: [{port: 5432}]
---
# A copy of deploy/no-superuser.sh, so that this file is all that has to be applied. A test holds the two equal.
apiVersion: v1
kind: ConfigMap
metadata:
  name: blondie-postgres
data:
  no-superuser.sh: |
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
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: blondie-postgres
spec:
  serviceName: blondie-postgres
  selector:
    matchLabels: {app: blondie-postgres}
  template:
    metadata:
      labels: {app: blondie-postgres}
    spec:
      # The user `postgres` of the Alpine image.
      securityContext: {runAsNonRoot: true, runAsUser: 70, fsGroup: 70, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: postgres
          image: postgres:17-alpine
          env:
            - {name: POSTGRES_USER, value: blondie}
            - {name: POSTGRES_DB, value: blondie}
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: blondie, key: postgres-password}
          # The service leads to no pod until this has passed, so no coordinator ever logs in as a superuser.
          startupProbe:
            exec:
              command:
                - sh
                - -c
                - pg_isready --host=127.0.0.1 && PGUSER=blondie PGPASSWORD=$POSTGRES_PASSWORD sh /scripts/no-superuser.sh
            periodSeconds: 2
            timeoutSeconds: 60
            failureThreshold: 1800
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=blondie]
          volumeMounts:
            - {name: history, mountPath: /var/lib/postgresql/data}
            - {name: scripts, mountPath: /scripts}
      volumes:
        - name: scripts
          configMap: {name: blondie-postgres}
  volumeClaimTemplates:
    - metadata: {name: history}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
# Both coordinators are behind this. The standby refuses a worker, which then connects again until it finds the leader.
apiVersion: v1
kind: Service
metadata:
  name: blondie-coordinator
spec:
  selector: {app: blondie-coordinator}
  ports: [{port: 7424}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blondie-coordinator
spec:
  replicas: 2
  selector:
    matchLabels: {app: blondie-coordinator}
  template:
    metadata:
      labels: {app: blondie-coordinator}
    spec:
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: coordinator
          image: blondie
          imagePullPolicy: IfNotPresent
          args: [coordinator, blondie-2001, --listen=0.0.0.0:7424, --log-format=json]
          env:
            - {name: DATABASE_URL, value: "postgres://blondie@blondie-postgres/blondie"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: blondie, key: postgres-password}
            - name: BLONDIE_TOKEN
              valueFrom:
                secretKeyRef: {name: blondie, key: token}
          ports: [{containerPort: 7424}]
          # Not the health of the worker service: a standby that is never ready would block every rollout.
          readinessProbe:
            grpc: {port: 7424}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blondie-worker
spec:
  replicas: 16
  selector:
    matchLabels: {app: blondie-worker}
  template:
    metadata:
      labels: {app: blondie-worker}
    spec:
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: worker
          image: blondie
          imagePullPolicy: IfNotPresent
          args: [worker, "--coordinator=http://blondie-coordinator:7424", --log-format=json]
          env:
            - name: BLONDIE_TOKEN
              valueFrom:
                secretKeyRef: {name: blondie, key: token}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          resources:
            requests: {cpu: "1", memory: 64Mi}
