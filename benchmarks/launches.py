"""A lecture hall launches at once: python -m benchmarks.launches [--seconds 10]

500 students, each in a new browser, open a chapter of Microeconomics at random moments within ten
seconds. A freshly started `foreread serve` is analysing College Physics meanwhile. A student's
time runs from their click to the last byte of the first section: four requests.
"""

import logging
import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import click
import psutil

from benchmarks.crowd import Browser, rush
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
    browser = Browser(port)
    fields = lms.login_fields(lms.hint(visit))
    to_lms = browser.ask(browser.ask("/lti/login", 307, fields), 303, fields)
    asked = dict(parse_qsl(urlsplit(to_lms).query))
    token = lms.sign(lms.claims(visit) | {"nonce": asked["nonce"]})
    browser.ask(browser.ask("/lti/launch", 303, {"id_token": token, "state": asked["state"]}), 200)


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
                visits = [Visit(person, room.course, link) for person in people]
                print(f"{STUDENTS} launches in {seconds:g} s, from the click to the first page:")
                rush(server, [partial(launch, port, lms, visit) for visit in visits], seconds)
                throughout = analysis().analysis is Analysis.OWED
    print(f"the analysis {'ran throughout' if throughout else 'ENDED before the last launch'}")


if __name__ == "__main__":
    main()
