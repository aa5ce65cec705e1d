"""A lecture hall launches at once: python -m benchmarks.launches [--seconds 10]

500 students, each in a new browser, open a chapter of Microeconomics at random moments within ten
seconds. A freshly started `foreread serve` is analysing College Physics meanwhile. A student's
time runs from their click to the last byte of the first section: four requests.
"""

import logging
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import click
import numpy as np
import psutil

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import read_upload
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.library.jobs import analyse_now
from lti_app.server.app import create_app
from lti_app.tables.books import Analysis, Edition
from scoring.answers import book_path
from tests.cluster import wait_until
from tests.nodes import served
from tests.platforms.base import LEARNER, Visit
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running

STUDENTS = 500


def add_book(site, name):
    with book_path(name).open("rb") as file:
        return add_demo_book(site, read_upload(f"{name}.epub", file))


def analysed_guide(site, name):
    edition = add_book(site, name)
    analyse_now(site, edition.id, lambda step, share: None)
    with site.session() as db:
        return course_guides(db, local_course(db, COURSE))[edition.book_id]


def launch(port, lms, visit):
    """As a browser behind a proxy would, but with bare HTTP, to leave the server the CPU."""
    headers = {"Accept-Encoding": "br, gzip", "Content-Type": "application/x-www-form-urlencoded"}

    def ask(path, expected, form=None):
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            response = connection.getresponse()
            response.read()
        if response.status != expected:
            raise HTTPException(f"{response.status} in place of {expected}")
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.partition(";")[0]
        return response.getheader("Location")

    fields = lms.login_fields(lms.hint(visit))
    to_lms = ask(ask("/lti/login", 307, fields), 303, fields)
    asked = dict(parse_qsl(urlsplit(to_lms).query))
    token = lms.sign(lms.claims(visit) | {"nonce": asked["nonce"]})
    ask(ask("/lti/launch", 303, {"id_token": token, "state": asked["state"]}), 200)


def rush(port, lms, visits, seconds):
    """Each student's seconds, and the errors. Nobody waits for another's launch to end."""
    draw, errors = random.Random(0), Counter()
    start = time.monotonic()
    clicks = sorted(start + draw.uniform(0, seconds) for _ in visits)

    def student(visit, clicked):
        try:
            launch(port, lms, visit)
        except (HTTPException, OSError) as error:
            errors[str(error)] += 1
        return time.monotonic() - clicked

    with ThreadPoolExecutor(len(visits)) as pool:
        started = []
        for visit, clicked in zip(visits, clicks, strict=True):
            time.sleep(max(0, clicked - time.monotonic()))
            started.append(pool.submit(student, visit, clicked))
    return [launch.result() for launch in started], errors


def web_seconds(server):
    """CPU time of gunicorn's processes, which alone are forks of the command."""
    family = server.children(recursive=True)
    return sum(
        sum(process.cpu_times()[:2]) for process in family if process.cmdline() == server.cmdline()
    )


@click.command()
@click.option("--seconds", default=10.0, help="The time within which they all click.")
def main(seconds):
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as home:
        site = open_site(Settings(home=Path(home), public_url="https://localhost"))
        guide, app = analysed_guide(site, "openstax-microeconomics-3e-converted"), create_app(site)
        with running(Moodle, app) as lms:
            app.test_client().get(lms.registration_url(invitation(site)))
            room = Classroom(app, lms, guide)
            (link,) = room.pick("7.2", "7.3", "7.4")
            room.work()
            people = [room.enrol(f"Student {number}", LEARNER) for number in range(STUDENTS)]
            large = add_book(site, "openstax-college-physics-2e-converted")

            def analysis():
                with site.session() as db:
                    return db.get_one(Edition, large.id)

            with served(site.settings) as (url, process):
                port, server = urlsplit(url).port, psutil.Process(process.pid)
                wait_until(lambda: analysis().step not in ("", "Starting"))
                web, own = web_seconds(server), time.process_time()
                visits = [Visit(person, room.course, link) for person in people]
                times, errors = rush(port, lms, visits, seconds)
                web, own = web_seconds(server) - web, time.process_time() - own
                throughout = analysis().analysis is Analysis.OWED

    median, p99, worst = 1000 * np.percentile(times, [50, 99, 100])
    print(f"{STUDENTS} launches in {seconds:g} s: {errors.total()} errors {dict(errors) or ''}")
    print(f"click to first page: median {median:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms")
    print(f"CPU for a launch: {1000 * web / STUDENTS:.1f} ms in the web processes")
    print(f"                  {1000 * own / STUDENTS:.1f} ms in this load generator")
    print(f"the analysis {'ran throughout' if throughout else 'ENDED before the last launch'}")


if __name__ == "__main__":
    main()
