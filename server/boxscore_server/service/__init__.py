"""What the fronts share: admission, queues, health and metrics."""
