apiVersion: apps/v1
kind: Deployment
metadata:
  name: boxscore
spec:
  # The autoscaler sets the number of replicas.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  # Clients learn of a new replica before an old one goes.
  minReadySeconds: 10
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8051"
    spec:
      # Kubernetes would otherwise set BOXSCORE_HTTP_PORT to a URL, after the Service of that name.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The server drains for at most 20 s, and closes within 2 s more.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: boxscore}
      containers:
        - name: boxscore
          image: boxscore
          # A tag that is pushed again names a new image, which a node would not fetch.
          imagePullPolicy: Always
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8051}
          env:
            - {name: BOXSCORE_TOKEN_FILE, value: /etc/boxscore/token/token}
            - {name: BOXSCORE_LOG_FORMAT, value: json}
            - {name: BOXSCORE_NOTICE_SECONDS, value: "5"}
            # A container sees all of the node's cores, not its share.
            - name: BOXSCORE_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          resources:
            # No CPU limit, since throttling stalls the event loop.
            requests: {cpu: 1500m, memory: 1Gi}
            limits: {memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          # Overload leaves /healthz at 200, so this restarts only a worker that hangs or fails.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /etc/boxscore/token, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: token
          secret: {secretName: boxscore-token}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
