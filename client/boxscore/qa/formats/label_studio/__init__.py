"""Label Studio's JSON and JSON-MIN exports, and the files that it writes to a target storage."""
