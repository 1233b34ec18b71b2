"""`Client` and `AsyncClient`, and how their calls become requests."""
