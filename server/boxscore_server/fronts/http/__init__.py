"""The HTTP front: the JSON API, the page, /metrics and /healthz."""
