"""The command `boxscore serve`, which the server package defines."""

from boxscore_server.process.command import serve

__all__ = ["serve"]
