# Web workers for a NATS server that is already running. This file has not been applied to a cluster.
# It expects a ConfigMap `evolve-app` with evolve.ron, and a Secret `evolve-queue` with password and ca.pem.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: evolve-worker
spec:
  replicas: 8
  selector:
    matchLabels: { app: evolve-worker }
  template:
    metadata:
      labels: { app: evolve-worker }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: evolve-worker # as pushed to your registry
          args: [--config, /app/evolve.ron, --queue, "tls://nats:4222", --jobs, "1"]
          env:
            - { name: EVOLVE_QUEUE_USER, value: evolve }
            - { name: EVOLVE_QUEUE_PASSWORD_FILE, value: /queue/password }
            - { name: EVOLVE_QUEUE_CA, value: /queue/ca.pem }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 2Gi }
          securityContext:
            runAsNonRoot: true # Chromium's sandbox then needs a seccomp profile that allows user namespaces
          volumeMounts:
            - { name: app, mountPath: /app, readOnly: true }
            - { name: queue, mountPath: /queue, readOnly: true }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: app, configMap: { name: evolve-app } }
        - { name: queue, secret: { secretName: evolve-queue } }
        - { name: shared-memory, emptyDir: { medium: Memory } }
