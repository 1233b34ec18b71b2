"""The server's state, as /healthz and gRPC health report it."""

import logging
from collections.abc import Callable

from boxscore.errors import UnavailableError

log = logging.getLogger(__name__)

READY, STARTING, STOPPING = "ready", "starting", "stopping"
STALLED, FAILING = "the worker is stalled", "the worker is failing"
STATES = (STARTING, STALLED, FAILING, STOPPING, READY)


class Health:
    def __init__(self) -> None:
        self.state = STARTING
        self.is_admitting = False
        """Whether requests are taken: when ready, and during the notice before a stop."""
        self.on_change: Callable[[], object] = lambda: None
        self._others = READY

    @property
    def reported(self) -> str:
        """Ready only if all the processes on the ports are, since a caller may reach any."""
        return self._others if self.state == READY else self.state

    def hear_of_others(self, state: str) -> None:
        if state != self._others:
            self._others = state
            self.on_change()

    def enter(self, state: str, keep_admitting: bool = False) -> None:
        if state != self.state:
            log.log(logging.ERROR if state in (STALLED, FAILING) else logging.INFO, state)
            self.state = state
            self.on_change()
        self.is_admitting = state == READY or (keep_admitting and self.is_admitting)

    def require_admitting(self) -> None:
        if not self.is_admitting:
            raise UnavailableError(f"the server is not ready: {self.state}")
