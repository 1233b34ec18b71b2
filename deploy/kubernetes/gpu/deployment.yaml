apiVersion: apps/v1
kind: Deployment
metadata:
  name: boxscore
spec:
  # A rollout must not wait for a spare GPU.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  # The image is gigabytes, and a node with a GPU may have to be added first.
  progressDeadlineSeconds: 1800
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: boxscore
          env:
            # "auto" would hide a driver that does not work, by using the CPU.
            - {name: BOXSCORE_DEVICE, value: cuda}
          resources:
            requests: {memory: 4Gi}
            limits: {memory: 12Gi, nvidia.com/gpu: 1}
