"""Runs NMS, which is always one request, since any box may bear on any other."""

from boxscore.core.nms import NmsJob
from boxscore.core.types import Indices
from boxscore.sdk.call import Call
from boxscore.sdk.session import Session


def suppress(session: Session, job: NmsJob, call: Call) -> Indices:
    """Returns the indices of the kept boxes. A job too large for a service is not even sent."""
    if session.backend.is_remote:
        job.check_limits()
    return session.backend.run(job, call)
