"""The fronts, one for each protocol that callers speak: gRPC and HTTP.

A front passes a request's bytes to the service, and sends its answer back.
"""
