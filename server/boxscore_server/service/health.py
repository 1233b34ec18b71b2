"""The server's state, as /healthz and gRPC health report it."""

import logging
from collections.abc import Callable

from boxscore.errors import UnavailableError

log = logging.getLogger(__name__)

READY, STARTING, STOPPING = "ready", "starting", "stopping"
STALLED, FAILING = "the worker is stalled", "the worker is failing"
STATES = (STARTING, STALLED, FAILING, STOPPING, READY)
"""Every state, from the least healthy to the most. Worker processes share indices into it."""


class Health:
    """The state of this server process, such as ready, and whether it takes requests."""

    def __init__(self) -> None:
        self.state = STARTING
        """This process's own state, which is one of STATES."""
        self.is_admitting = False
        """Whether requests are taken: when ready, and while a stopping server drains."""
        self.on_change: Callable[[], object] = lambda: None
        """The function to call whenever the reported state may have changed."""
        self._others = READY
        """The least healthy state among the other worker processes."""

    @property
    def reported(self) -> str:
        """The state that health checks are told: this process's, or if that is ready, the others'.

        A caller may reach any of the worker processes, so all of them must be ready.
        """
        return self._others if self.state == READY else self.state

    def set_state_of_others(self, state: str) -> None:
        """Records the least healthy state among the other worker processes."""
        if state != self._others:
            self._others = state
            self.on_change()

    def enter(self, state: str, keep_admitting: bool = False) -> None:
        """Changes this process's state, and logs the change.

        Requests are admitted only in the state READY, unless `keep_admitting` lets an admitting
        server go on.
        """
        if state != self.state:
            log.log(logging.ERROR if state in (STALLED, FAILING) else logging.INFO, state)
            self.state = state
            self.on_change()
        self.is_admitting = state == READY or (keep_admitting and self.is_admitting)

    def require_admitting(self) -> None:
        """Raises `UnavailableError`, naming the state, if the server takes no requests now."""
        if not self.is_admitting:
            raise UnavailableError(f"the server is not ready: {self.state}")
