"""The protocols that callers speak. A front passes bytes to the service, and sends its answer."""
