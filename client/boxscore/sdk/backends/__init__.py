"""What runs a request: a service over gRPC, or the engine in this process."""
