"""Running the app under gunicorn, with a job worker beside it."""

import ctypes
import gc
import importlib
import os
import platform
import signal
import socket
import sys
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.context import ForkProcess, SpawnProcess
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from sqlalchemy.orm import configure_mappers

from lti_app.core.errors import Refusal
from lti_app.core.logs import configure_logging, logging_config
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.core.subprocess import end_with_parent
from lti_app.core.templating import compile_templates
from lti_app.course.snapshots import code_version
from lti_app.server.worker import work
from lti_app.study.preparation import keep_prepared

RESTART_SECONDS = 1
# Gunicorn was told to stop, or cannot start at all.
FINAL_EXITS = (0, Arbiter.WORKER_BOOT_ERROR, Arbiter.APP_LOAD_ERROR)
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from glibc's malloc.h


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, build: Callable[[], Flask], options: dict[str, Any]) -> None:
        self.build, self.options = build, options
        super().__init__()

    def load(self) -> Flask:
        return warm_up(self.build())

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)


def warm_up(app: Flask) -> Flask:
    """Do now whatever the first readers would otherwise wait for."""
    compile_templates(app.jinja_env)
    configure_mappers()
    code_version()
    importlib.import_module("scipy.optimize")
    gc.collect()
    gc.freeze()  # or each full collection would walk all of this again
    return app


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise Refusal(
            f"Cannot listen on port {port} of {host}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from error


def serve(
    build: Callable[[], Flask],
    listener: socket.socket,
    *,
    settings: Settings,
    run_jobs: bool = True,
    log_level: str = "INFO",
    **options: Any,
) -> None:
    """Serve until a signal. Gunicorn restarts its own processes, and we it and the job worker."""
    _spare_memory()
    defaults = {
        "bind": f"fd://{listener.detach()}",
        "threads": 8,
        # A proxy's lasting connections can all land on one process, which leaves the rest idle.
        "keepalive": 0,
        "graceful_timeout": 10,
        "control_socket_disable": True,
        "logconfig_dict": logging_config(log_level),
    }
    _supervise(
        _Server(build, defaults | options), partial(_work_beside, settings, log_level, run_jobs)
    )


def _supervise(server: _Server, work_beside: Callable[[], None]) -> None:
    """Keep both running. The port stays open here, so requests wait out a restart."""
    stopping = False

    def stop(_signal: int, _frame: object) -> None:
        nonlocal stopping
        stopping = True
        web.terminate()

    web, worker = _start(ForkProcess, server.run), _start(SpawnProcess, work_beside)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    while True:
        wait([web.sentinel, worker.sentinel])
        if not stopping:
            time.sleep(RESTART_SECONDS)
        if stopping or web.exitcode in FINAL_EXITS:
            break
        if not web.is_alive():
            web = _start(ForkProcess, server.run)
        if not worker.is_alive():
            worker = _start(SpawnProcess, work_beside)
    for process in (worker, web):
        process.terminate()
        process.join()
    sys.exit(0 if stopping or web.exitcode == 0 else 1)


def _start(kind: type[BaseProcess], run: Callable[[], None]) -> BaseProcess:
    process = kind(target=_run_as_child, args=(run,))
    process.start()
    return process


def _run_as_child(run: Callable[[], None]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork inherits the supervisor's handler
    end_with_parent()
    run()


def _spare_memory() -> None:
    """Left to itself, glibc keeps a heap for each thread, as large as its largest request.

    After eight threads have served a large textbook, a process holds 280 MiB rather than 380.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.mallopt(M_MMAP_THRESHOLD, 2**19)


def _work_beside(settings: Settings, log_level: str, run_jobs: bool) -> None:
    """Snapshots are on each machine's own disk, so even a server without jobs prepares them."""
    configure_logging(log_level)
    site = open_site(settings)
    preparing = Thread(target=keep_prepared, args=(site,), daemon=True)
    preparing.start()
    if run_jobs:
        work(site)
    else:
        preparing.join()


def run_worker(settings: Settings) -> None:
    configure_logging()
    work(open_site(settings))
