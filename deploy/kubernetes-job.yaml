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
# A pod that is evicted or fails is replaced, and the new one resumes the run. The Job has no podFailurePolicy, since it
# would then wait for the pod's end, which a dead node never reports.
apiVersion: batch/v1
kind: Job
metadata:
  name: blondie-run
spec:
  backoffLimit: 20
  podReplacementPolicy: TerminatingOrFailed
  template:
    metadata:
      labels: {app: blondie-run}
    spec:
      restartPolicy: Never
      # With a grace period, a pod on a dead node would stay for ever and keep the volume. A kill loses nothing committed.
      terminationGracePeriodSeconds: 0
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: coordinator
          image: blondie
          imagePullPolicy: IfNotPresent
          # With a worker of its own, it finishes the run even if the others have left.
          args: [evolve, self-play, --workers=1, --listen=0.0.0.0:7424, --log-format=json]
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
          # They outwait a coordinator that is being moved. Kubernetes takes six minutes to free a dead node's volume.
          args: [worker, "--coordinator=http://blondie-run:7424", --exit-when-idle=1800, --log-format=json]
          env:
            - name: BLONDIE_TOKEN
              valueFrom:
                secretKeyRef: {name: blondie, key: token}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          resources:
            requests: {cpu: "1", memory: 128Mi}
