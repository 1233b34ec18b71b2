"""The server process: its command, its logs, and its life from start to exit."""
