"""Signed-in people, for tests that need no LMS."""

from dataclasses import dataclass
from urllib.parse import urljoin

from flask import Response
from flask.testing import FlaskClient
from lxml import html

from lti_app.course.members import local_course, local_user
from lti_app.demo.app import COURSE
from lti_app.tables.courses import Course, Role, User
from lti_app.web.context import current_db
from lti_app.web.signin import start_launch


@dataclass(frozen=True)
class Person:
    """Paths are relative to the person's launch: `student.get(f"books/{book}/")`."""

    client: FlaskClient
    launch_id: str
    user_id: int
    cookie: dict

    def url(self, path=""):
        return path if path.startswith("/") else f"/l/{self.launch_id}/{path}"

    def get(self, path="", **options):
        return self.client.get(self.url(path), **options)

    def post(self, path, **options):
        return self.client.post(self.url(path), **options)

    def page(self, path=""):
        """The page, parsed. It must answer 200."""
        response = self.get(path)
        assert response.status_code == 200, response.text
        page = html.fromstring(response.text)
        here = response.request.path
        page.rewrite_links(lambda link: urljoin(here, link) if link.startswith("../") else link)
        return page

    def text(self, path=""):
        return " ".join(self.page(path).text_content().split())


def sign_in(app, name, role, course=COURSE, **options):
    with app.extensions["site"].session() as db, db.begin():
        ids = local_user(db, name).id, local_course(db, course).id
    return sign_in_as(app, *ids, role, **options)


def sign_in_as(app, user_id, course_id, role, **options):
    with app.test_request_context():
        db = current_db()
        user, course = db.get_one(User, user_id), db.get_one(Course, course_id)
        launch = start_launch(db, user, course, Role(role), **options)
        db.commit()
        header = app.process_response(Response()).headers["Set-Cookie"]
    key, _, value = header.partition(";")[0].partition("=")
    client = app.test_client()
    client.set_cookie(key, value)
    cookie = {"name": key, "value": value, "domain": "localhost", "path": "/", "secure": True}
    return Person(client, launch.id, launch.user_id, cookie)


def run_jobs(site):
    """Do what a worker would, until nothing is due."""
    # On PostgreSQL, taking from an empty queue would wait a second.
    while site.queue.pending_count() and (task := site.queue.dequeue()):
        site.queue.execute(task)
