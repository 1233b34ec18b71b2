"""What the gRPC and HTTP fronts share: admitting requests, the queues, health and metrics."""
