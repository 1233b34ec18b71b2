"""`Client` and `AsyncClient`, and the code that turns their calls into requests."""
