"""The algorithms that judge aligned boxes. They take arrays and return arrays."""
