# NOT RUN: see "What was checked" in docs/deploying.md, which also has the steps.
#
# Traces the agents of every node, and pushes what it records to a team server.

apiVersion: v1
kind: Namespace
metadata:
  name: wakeline
  labels:
    # The tracer needs the node's processes, and to load eBPF programs.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: tracer
  namespace: wakeline
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: wakeline-tracer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: wakeline-tracer
    spec:
      hostPID: true
      automountServiceAccountToken: false
      # Its variables could be mistaken for Wakeline's own.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # It goes on pushing for up to ten seconds.
      terminationGracePeriodSeconds: 30
      initContainers:
        - name: own-store
          image: wakeline
          imagePullPolicy: IfNotPresent
          command: [install, --directory, --owner=wakeline, --group=wakeline, --mode=700, /var/lib/wakeline]
          securityContext:
            runAsUser: 0
          volumeMounts:
            - {name: store, mountPath: /var/lib/wakeline}
      containers:
        - name: tracer
          image: wakeline
          imagePullPolicy: IfNotPresent
          # Only the part that loads the probes stays root.
          args: [trace, --all-users, --owner, wakeline, --tag, node=$(NODE)]
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: WAKELINE_TEAM
              valueFrom:
                secretKeyRef: {name: team, key: server}
            - name: WAKELINE_TEAM_TOKEN
              valueFrom:
                secretKeyRef: {name: team, key: token}
          securityContext:
            runAsUser: 0
            privileged: true
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: store, mountPath: /var/lib/wakeline}
      volumes:
        # It is the queue, so it has to outlast the pod.
        - name: store
          hostPath: {path: /var/lib/wakeline, type: DirectoryOrCreate}
