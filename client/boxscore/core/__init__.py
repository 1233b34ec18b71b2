"""What the SDK and the server share: names, limits, options, jobs and results."""
