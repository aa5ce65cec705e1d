"""Many students at a running server."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

import numpy as np


class Browser:
    """As one behind a proxy would be, but with bare HTTP, to leave the server the CPU."""

    def __init__(self, port, cookie=""):
        self.port, self.cookie = port, cookie

    def ask(self, path, expected, form=None):
        """Gives the address that it is sent on to."""
        headers = {
            "Accept-Encoding": "br, gzip",
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": self.cookie,
        }
        body = form and urlencode(form, doseq=True)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST" if form else "GET", path, body, headers)
            response = connection.getresponse()
            response.read()
        if response.status != expected:
            raise HTTPException(f"{response.status} in place of {expected}")
        self.cookie = response.getheader("Set-Cookie", self.cookie).partition(";")[0]
        return response.getheader("Location")


def web_seconds(server):
    """CPU time of gunicorn's processes, which alone are forks of the command."""
    family = server.children(recursive=True)
    return sum(
        sum(process.cpu_times()[:2]) for process in family if process.cmdline() == server.cmdline()
    )


def rush(server, actions, seconds):
    """Each is timed from a random moment within `seconds`, and waits for no other."""
    draw, errors = random.Random(0), Counter()
    web, own = web_seconds(server), time.process_time()
    start = time.monotonic() + 0.5  # by when every thread is waiting

    def student(action, clicked):
        time.sleep(max(0, clicked - time.monotonic()))
        try:
            action()
        except (HTTPException, OSError) as error:
            errors[str(error)] += 1
        return time.monotonic() - clicked

    clicks = sorted(start + draw.uniform(0, seconds) for _ in actions)
    with ThreadPoolExecutor(len(actions)) as pool:
        times = list(pool.map(student, actions, clicks))
    web, own = web_seconds(server) - web, time.process_time() - own
    median, p99, worst = 1000 * np.percentile(times, [50, 99, 100])
    print(f"  {errors.total()} errors {dict(errors) or ''}")
    print(f"  median {median:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms")
    print(f"  CPU for each: {1000 * web / len(actions):.1f} ms in the web processes")
    print(f"                {1000 * own / len(actions):.1f} ms in this generator and its LMS")
