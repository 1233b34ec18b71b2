import pytest

from tests.watch.cvat import PROJECT, TOKEN, Cvat
from tests.watch.watchers import Watch, serving


@pytest.fixture
def cvat():
    return Cvat()


@pytest.fixture
def watch(cvat, tmp_path):
    """Watches the stand-in for CVAT. A test may replace `answer` to make it misbehave."""
    with serving(lambda request: watch.answer(request)) as server:
        watch = Watch("cvat", server.url, TOKEN, PROJECT, tmp_path)
        watch.server, watch.answer = server, cvat
        yield watch
