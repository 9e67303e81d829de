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
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=blondie]
          volumeMounts: [{name: history, mountPath: /var/lib/postgresql/data}]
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
