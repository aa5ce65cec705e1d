"""Going from a stand-in platform into the app as a browser would, without one."""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from flask import Flask
from lxml import html
from sqlalchemy import select, update

from lti_app.assignments.jobs import delivery, regrades
from lti_app.course.books import add_to_course
from lti_app.lti import roster_job
from lti_app.lti.platforms import invitation_url
from lti_app.tables import now
from lti_app.tables.activities import Activity, Grade
from lti_app.tables.books import Edition
from lti_app.tables.courses import Launch
from lti_app.tables.lti import CourseSync, Sender
from tests.browsing import serving
from tests.people import Person, run_jobs
from tests.platforms.base import INSTRUCTOR, LEARNER, Visit


@contextmanager
def running(kind, app, tool_url="https://localhost"):
    lms = kind(tool_url, lambda: app.test_client().get("/lti/jwks").json)
    with serving(lms.app, "127.0.0.1") as lms.url:
        yield lms


def invitation(site):
    with site.session() as db, db.begin():
        return invitation_url(db, site.settings)


def form_in(response):
    (form,) = html.fromstring(response.text).forms
    return form.action, dict(form.form_values())


def words_in(response):
    return " ".join(html.fromstring(response.text).text_content().split())


def log_in(client, lms, visit):
    """Up to the last step: the fields that the platform has the browser post to us."""
    fields = lms.login_fields(lms.hint(visit))
    response = client.post("/lti/login", data=fields)
    if response.status_code == 307:
        response = client.post(response.location, data=fields)
    assert response.status_code == 303, response.text
    return form_in(lms.app.test_client().get(response.location))[1]


@dataclass(frozen=True)
class Launched(Person):
    landing: str


class Classroom:
    """A course on a registered platform, with a teacher, a student and the sample book."""

    def __init__(self, app: Flask, lms, guide):
        self.app, self.lms, self.guide = app, lms, guide
        self.site = app.extensions["site"]
        self.course = lms.add_course()
        self.teacher = self.enrol("Teacher", INSTRUCTOR)
        self.student = self.enrol("Student", LEARNER)
        with self.site.session() as db, db.begin():
            launch = db.get(Launch, self.launch(self.teacher).launch_id)
            add_to_course(db, launch.course, db.get(Edition, guide.edition_id))
            self.course_id = launch.course_id

    def enrol(self, name, *roles, **options):
        return self.lms.enrol(self.course, name, *roles, **options)

    def section(self, number):
        return next(section.id for section in self.guide.book.sections if section.number == number)

    def attempt(self, person, link=None, *, course=None, picker=None, client=None):
        client = client or self.app.test_client()
        visit = Visit(person, course or (link.course if link else self.course), link, picker)
        return client, client.post("/lti/launch", data=log_in(client, self.lms, visit))

    def launch(self, person, link=None, **options):
        client, response = self.attempt(person, link, **options)
        assert response.status_code == 303, words_in(response)
        launch_id = response.location.split("/")[2]
        with self.site.session() as db:
            user_id = db.scalar(select(Launch.user_id).filter_by(id=launch_id))
        return Launched(client, launch_id, user_id, {}, response.location)

    def pick(self, *numbers, picker="link_selection", **choices):
        """The links that the platform makes of what the teacher ticks."""
        form = {"grading": "sections", "points": "10"} | choices
        book = form.get("source", self.guide.book_id)
        ticked = form.get("ticked", map(self.section, numbers))
        form["ticked"] = [key if ":" in key else f"{book}:{key}" for key in ticked]
        response = self.launch(self.teacher, picker=picker).post("picker", data=form)
        assert response.status_code == 200, words_in(response)
        before, (action, fields) = len(self.course.links), form_in(response)
        assert self.lms.app.test_client().post(action, data=fields).status_code == 200
        return self.course.links[before:]

    def mark(self, person, *numbers, done="yes"):
        for number in numbers:
            path = f"done/{self.guide.book_id}/{self.section(number)}"
            response = person.post(path, data={"done": done})
        return response

    def work(self):
        """Let time pass, and the worker do what is then owed."""
        for course in self.lms.courses.values():
            for record in (record for link in course.links for record in link.records.values()):
                record["stored_at"] = 0
        with self.site.session() as db, db.begin():
            db.execute(update(Grade).values(next_try_at=now()))
            db.execute(update(Sender).values(busy_until=now()))
        regrades.sweep(self.site)
        delivery.sweep(self.site)
        run_jobs(self.site)

    def compare(self):
        """Let a day pass, in which every column in use is compared with the LMS."""
        with self.site.session() as db, db.begin():
            in_use = update(Activity).where(Activity.compare_at.is_not(None))
            db.execute(in_use.values(compare_at=now()))
            db.execute(update(CourseSync).values(roster_read_at=now() - timedelta(days=1)))
        self.work()
        roster_job.sweep(self.site)
        run_jobs(self.site)
        self.work()


def page_of(link):
    return f"activities/{link.custom['activity']}"
