"""What every test platform has: a course page with a frame, and a memory of what it was told."""

import itertools
import secrets
from dataclasses import dataclass, field
from functools import cache

from flask import Flask, render_template_string, request

from lti_app.lti.keys import new_private_pem

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER = LIS + "membership#Learner"
INSTRUCTOR = LIS + "membership#Instructor"
DESIGNER = LIS + "membership#ContentDeveloper"
MENTOR = LIS + "membership#Mentor"
ADMINISTRATOR = LIS + "institution/person#Administrator"
FORUM_HELPER = [LEARNER, LIS + "membership/Instructor#TeachingAssistant"]  # as Open edX sends one

AUTO_POST = """<!doctype html><title>LMS</title><form method=post action="{{ action }}">
{% for name, value in fields.items() %}<input type=hidden name="{{ name }}" value="{{ value }}">
{% endfor %}</form><script>document.forms[0].submit()</script>"""
COURSE_PAGE = """<!doctype html><html lang=en><title>Course</title><body style="margin:0">
<iframe name=tool title=Tool src="{{ src }}" style="border:0;width:100vw;height:99vh"></iframe>
<script>addEventListener("message", event => document.title = event.data.subject)</script>"""


@cache
def private_pem(name):
    return new_private_pem()


def auto_post(action, fields):
    return render_template_string(AUTO_POST, action=action, fields=fields)


@dataclass
class Person:
    id: str | None
    name: str | None
    roles: list[str]
    roster_roles: list[str] | None = None  # where the roster tells another story than the launch
    status: str = "Active"
    permissions: tuple[str, ...] = ()  # that an account role gives in the course
    family_name: str | None = None
    id_number: str | None = None
    groups: tuple[int, ...] = ()  # Moodle's groups, or Canvas's sections
    restricted: bool = True  # to those sections


@dataclass
class Link:
    id: str
    course: "LmsCourse" = field(repr=False)
    title: str
    custom: dict
    maximum: float | None
    due_at: str | None = None
    published: bool = True
    attempts_allowed: int | None = None
    pass_fail: bool = False
    kept_from: set = field(default_factory=set)  # the ids of those whom its restrictions keep out
    grades: dict = field(default_factory=dict)  # the gradebook, by user id
    records: dict = field(default_factory=dict)  # what else the platform keeps of each student


@dataclass
class LmsCourse:
    id: str
    title: str
    history: list[str] = field(default_factory=list)
    people: dict[str, Person] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    published: bool = True
    concluded: bool = False


@dataclass
class Visit:
    """A click in the LMS: on a link, on the picker, or on the course's navigation."""

    person: Person
    course: LmsCourse
    link: Link | None = None
    picker: str | None = None  # the placement


class Lms:
    def __init__(self, tool_url, tool_keys):
        self.tool_url = tool_url
        self.tool_keys = tool_keys  # fetches the tool's key set
        self.url = None  # known once it is served
        self.client_id = secrets.token_hex(6)
        self.courses = {}
        self.visits = {}
        self.calls = []
        self.ids = map(str, itertools.count(1))  # small integers, the same on every platform
        self.app = Flask(type(self).__name__)
        self.app.before_request(lambda: self.calls.append((request.method, request.path)))
        self.app.add_url_rule("/page", view_func=self.page)
        self.app.add_url_rule("/start/<hint>", view_func=self.start)
        self.app.add_url_rule("/picked/<hint>", view_func=self.picked, methods=["POST"])

    def add_course(self, title="Weather 101"):
        course = LmsCourse(next(self.ids), title)
        self.courses[course.id] = course
        return course

    def enrol(self, course, name, *roles, **details):
        person = Person(next(self.ids), name, list(roles), **details)
        course.people[person.id] = person
        return person

    def copy_course(self, source):
        """Every id is new, custom values survive, and nobody is enrolled."""
        copy = self.add_course(f"{source.title} again")
        copy.history = [source.id, *source.history]
        for link in source.links:
            self.copy_link(link, copy)
        return copy

    def copy_link(self, link, course):
        course.links.append(Link(next(self.ids), course, link.title, link.custom, link.maximum))
        return course.links[-1]

    def find_link(self, link_id):
        links = (link for course in self.courses.values() for link in course.links)
        return next((link for link in links if link.id == link_id), None)

    def hint(self, visit):
        hint = secrets.token_hex(8)
        self.visits[hint] = visit
        return hint

    def page_url(self, visit):
        """The course page that holds this visit in a frame."""
        return f"{self.url}/page?src=/start/{self.hint(visit)}"

    def page(self):
        return render_template_string(COURSE_PAGE, src=request.args["src"])

    def picked(self, hint):
        course = self.visits[hint].course
        items = self.read_picked(self.visits[hint], request.form["JWT"])
        for item in items:
            maximum = item["lineItem"]["scoreMaximum"] if "lineItem" in item else None
            link = Link(next(self.ids), course, item["title"], item["custom"], maximum)
            link.due_at = item.get("submission", {}).get("endDateTime")
            course.links.append(link)
        return f"<!doctype html><title>LMS</title><p>The LMS added {len(items)} links."
