apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: boxscore
spec:
  # A second pod would stay pending on a cluster with one GPU.
  minReplicas: 1
