"""`boxscore serve`, which the server defines."""

from boxscore_server.process.command import serve

__all__ = ["serve"]
