"""A limit on requests for each browser. Never for an address: a lecture hall shares one."""

import time
from threading import Lock

from cachetools import TTLCache
from flask import Flask, request
from werkzeug.exceptions import TooManyRequests

from lti_app.core.settings import Settings
from lti_app.web.signin import known_browser


def limit_rate(app: Flask, settings: Settings) -> None:
    counts: TTLCache[tuple[str, bool, int], int] = TTLCache(maxsize=50_000, ttl=60)
    lock = Lock()

    @app.before_request
    def count() -> None:
        # An e-reader has no cookie, but a token in its feed's address.
        client = known_browser() or (request.view_args or {}).get("token")
        if client is None:
            return
        minute, second = divmod(int(time.time()), 60)
        writes = request.method not in ("GET", "HEAD")
        with lock:
            key = client, writes, minute
            counts[key] = so_far = counts.get(key, 0) + 1
        most = settings.writes_a_minute if writes else settings.reads_a_minute
        if so_far > most:
            raise TooManyRequests(
                f"This browser has sent over {most:,} requests in a minute. Wait a minute, "
                "then try again.",
                retry_after=60 - second,
            )
