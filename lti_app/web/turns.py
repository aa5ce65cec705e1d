"""Slow requests take turns, so that some of a web process's threads are always free for reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from lti_app.core.errors import Refusal

_turns = BoundedSemaphore(2)


@contextmanager
def slow_turn() -> Iterator[None]:
    """Refuses rather than waits, since waiting would hold a thread too."""
    if not _turns.acquire(blocking=False):
        raise Refusal(
            "Foreread is busy with other uploads and downloads. Try again in a minute.", status=503
        )
    try:
        yield
    finally:
        _turns.release()
