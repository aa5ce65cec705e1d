"""Background work. A job is a function of the site and a few plain arguments.

Huey forgets a job whose worker dies, so the database holds what is owed. Each feature's
`sweep(site)` takes up whatever it owes; a worker calls them at its start and every minute.
"""

import importlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from lti_app.core.site import Site

logger = logging.getLogger(__name__)


def enqueue(site: Site, job: Callable[..., None], *arguments: str | int, delay: float = 0) -> None:
    """Have a worker call `job(site, *arguments)`. Commit first: it may start at once."""
    call = (job.__module__, job.__name__, arguments)
    try:
        if delay:
            _task(site).schedule(call, delay=delay)
        else:
            _task(site)(*call)
    except Exception:
        # What the caller committed stands, and the next sweep will find the work.
        logger.exception("job not queued", extra={"job": job.__module__})


@cache
def _task(site: Site) -> Any:
    def job(module: str, name: str, arguments: tuple[str | int, ...]) -> None:
        getattr(importlib.import_module(module), name)(site, *arguments)

    return site.queue.task()(job)
