# One run, to its end: a coordinator with SQLite on a volume, and 16 workers that leave when it is done.
# They need the secret `blondie` with the key `token`, and the image `blondie`. docs/clusters.md says how to deploy them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: blondie-run
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: blondie-run
spec:
  selector: {app: blondie-run}
  ports: [{port: 7424}]
---
# A pod that is evicted or fails is replaced, and the new one resumes the run.
apiVersion: batch/v1
kind: Job
metadata:
  name: blondie-run
spec:
  backoffLimit: 20
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      # The settings are wrong.
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
  template:
    metadata:
      labels: {app: blondie-run}
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: coordinator
          image: blondie
          imagePullPolicy: IfNotPresent
          args: [evolve, self-play, --workers=0, --listen=0.0.0.0:7424, --log-format=json]
          env:
            - name: BLONDIE_TOKEN
              valueFrom:
                secretKeyRef: {name: blondie, key: token}
          ports: [{containerPort: 7424}]
          volumeMounts: [{name: history, mountPath: /data}]
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          resources:
            requests: {cpu: "1", memory: 512Mi}
      volumes:
        - name: history
          persistentVolumeClaim: {claimName: blondie-run}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: blondie-run-workers
spec:
  parallelism: 16
  completions: 16
  backoffLimit: 100
  template:
    spec:
      restartPolicy: OnFailure
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: worker
          image: blondie
          imagePullPolicy: IfNotPresent
          # They outwait a coordinator that is being moved to another node.
          args: [worker, "--coordinator=http://blondie-run:7424", --exit-when-idle=600, --log-format=json]
          env:
            - name: BLONDIE_TOKEN
              valueFrom:
                secretKeyRef: {name: blondie, key: token}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          resources:
            requests: {cpu: "1", memory: 128Mi}
