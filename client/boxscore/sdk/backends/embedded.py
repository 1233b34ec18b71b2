"""The one place where the client reaches into the server."""

from typing import TYPE_CHECKING, Any

from boxscore.errors import require_extra

if TYPE_CHECKING:
    import click

    from boxscore.core.results import ServiceInfo
    from boxscore.sdk.call import Call


class Embedded:
    """Runs requests on the server's engine, in the caller's thread."""

    is_remote = False

    def __init__(self) -> None:
        require_extra("Scoring with no service (--server HOST:PORT)", "local", "numba", "scipy")
        from boxscore_server.engine.engine import Engine

        self._engine = Engine()

    def run(self, job: Any, call: "Call") -> Any:
        call.time_left(call.deadline())
        (outcome,) = self._engine.run([job])
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def info(self, call: "Call") -> "ServiceInfo":
        return self._engine.info()

    def close(self) -> None:
        pass


def serve_command() -> "click.Command":
    from boxscore_server.process.command import serve

    return serve
