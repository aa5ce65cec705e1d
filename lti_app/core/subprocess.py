"""Work on one file runs in a process of its own: it fails alone, and gives its memory back."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

import psutil

from lti_app.core.errors import Refusal
from lti_app.core.logs import configure_logging
from lti_app.core.outages import is_outage
from lti_app.core.settings import Settings
from lti_app.core.site import open_site

Result = TypeVar("Result")

WATCH_SECONDS = 0.1
PROCESSES = multiprocessing.get_context("spawn")  # a fork would copy our threads' locks

logger = logging.getLogger(__name__)


class BrokeOff(Exception):
    """The process ended with no answer: it was killed, or met an error of ours."""


def run_alone(
    settings: Settings,
    work: Callable[..., Result],
    *arguments: object,
    meanwhile: Callable[[], None] = lambda: None,
) -> Result:
    """Give `work(site, *arguments)`. Passing the limit on time or memory is a `Refusal`."""
    answer, sending = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=_run, args=(sending, settings, work, arguments), daemon=True)
    with answer:
        with sending:
            child.start()
        try:
            _watch(settings, child, answer, meanwhile)
            outcome: Result | Exception = answer.recv()
        except EOFError as error:
            raise BrokeOff from error
        finally:
            child.kill()
            child.join()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def end_with_parent() -> None:
    """A process that is killed cannot stop its children, so each watches for that itself."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()


def _watch(
    settings: Settings, child: BaseProcess, answer: Connection, meanwhile: Callable[[], None]
) -> None:
    minutes, megabytes = settings.book_minutes, settings.book_memory_mb
    process, deadline = psutil.Process(child.pid), time.monotonic() + 60 * minutes
    while not answer.poll(WATCH_SECONDS):
        if time.monotonic() > deadline:
            raise Refusal(
                f"The file took over {minutes} minutes. "
                "An operator can raise FOREREAD_BOOK_MINUTES."
            )
        if process.memory_info().rss > megabytes * 2**20:
            raise Refusal(
                f"The file took over {megabytes} MB of memory. "
                "An operator can raise FOREREAD_BOOK_MEMORY_MB."
            )
        meanwhile()


def _run(
    answer: Connection, settings: Settings, work: Callable[..., Any], arguments: tuple[object, ...]
) -> None:
    end_with_parent()
    configure_logging()
    site = open_site(settings)
    try:
        answer.send(work(site, *arguments))
    except Refusal as refusal:
        answer.send(refusal)
    except Exception as error:
        if is_outage(error):
            logger.exception("storage failed")
            answer.send(OSError("The database or the files cannot be used."))
        else:
            logger.exception("work on a book failed")
