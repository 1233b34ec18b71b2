"""Encodes jobs, results and errors as protobuf bytes, and decodes them, for the SDK and server."""
