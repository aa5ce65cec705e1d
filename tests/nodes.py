"""`foreread serve` in processes of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager

import requests

from lti_app.core.settings import PREFIX
from tests.cluster import free_port, wait_until


@contextmanager
def served(settings, *options):
    """Its URL and its process, from when it answers. Its log is `serve.log` in its home."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment = {name: text for name, text in os.environ.items() if not name.startswith(PREFIX)}
    for name in ("home", "public_url", "database_url", "files_url"):
        environment[PREFIX + name.upper()] = str(getattr(settings, name))
    command = [sys.executable, "-m", "lti_app", "serve", "--port", str(port), *options]
    settings.home.mkdir(exist_ok=True)
    with (
        open(settings.home / "serve.log", "ab") as log,
        subprocess.Popen(command, env=environment, stderr=log) as server,
    ):
        try:
            wait_until(lambda: requests.get(f"{url}/healthz").ok)
            yield url, server
        finally:
            server.terminate()
