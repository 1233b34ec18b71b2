"""The backends, which run a client's requests: on a service over gRPC, or in this process."""
