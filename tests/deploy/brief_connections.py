"""`boxscore`, with connections that age out a second after they open, to save tests the wait."""

from boxscore.cli import main
from boxscore_server.fronts.grpc import front as grpc_front

options = dict(grpc_front.OPTIONS)
options["grpc.max_connection_age_ms"] //= 30
grpc_front.OPTIONS = tuple(options.items())
main()
