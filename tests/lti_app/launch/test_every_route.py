"""Every route in the URL map, tried by everyone who should not get what is behind it.

The checks do not trust a page's own list of roles: they look for the course's secrets in every
answer, and for changes to its rows.
"""

import re
from dataclasses import dataclass

import pytest
from sqlalchemy import select

from lti_app.course.books import add_to_course
from lti_app.course.changes import Aid, AidChange, AidKind
from lti_app.course.edits import record_edit
from lti_app.course.summaries import Wording
from lti_app.lti import roster_job
from lti_app.tables.books import Edition
from lti_app.tables.courses import Launch
from lti_app.tables.lti import CourseSync
from lti_app.tables.notes import Note, Reader
from lti_app.tables.schema import all_tables
from tests.lti_app.practice.answering import any_question
from tests.platforms.base import DESIGNER, INSTRUCTOR, LEARNER, MENTOR
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, page_of, running
from tests.routes import url_of

CLASSMATE, PRIVATE_NOTE, COURSE_NOTE = "Zebulon Quill", "quixotic marginalia", "zymurgy handout"
ACTIVITY, BOOK_TEXT = "Xylograph week", "Air Pressure"
NOTE_ID = "0123456789abcdef0123456789abcdef"


@dataclass
class Scene:
    room: Classroom
    values: dict  # for every name that a URL or a form may ask for
    classmate_id: int

    def walk(self, client, launch_id, *, methods=("GET", "POST", "PUT", "DELETE"), **options):
        """Yield each route and its answer. Reading goes first, and removal last."""
        app = self.room.app
        calls = [(method, rule) for method in methods for rule in app.url_map.iter_rules()]
        calls.sort(key=lambda call: bool(re.search("remove|erase|delete", call[1].rule)))
        for method, rule in calls:
            if method in rule.methods:
                url = url_of(rule, self.values | {"launch": launch_id})
                sent = {"query_string" if method == "GET" else "data": self.values}
                response = client.open(url, method=method, **sent, **options)
                assert response.status_code < 500, f"{method} {rule} failed"
                yield rule, response
                response.close()

    def rows(self, but_user=None):
        """All that is stored of the course, less one person's own."""
        with self.room.site.session() as db:
            return {
                table.name: [
                    row
                    for row in db.execute(select(table).filter_by(course_id=self.room.course_id))
                    if but_user is None or getattr(row, "user_id", None) != but_user
                ]
                for table in all_tables().sorted_tables
                if "course_id" in table.c
            }


@pytest.fixture
def scene(moodle, db):
    (link,) = moodle.pick("1.1", title=ACTIVITY, due="2040-01-01T00:00")
    book, section = moodle.guide.book_id, moodle.section("1.1")
    classmate = moodle.launch(moodle.enrol(CLASSMATE, LEARNER), link)
    moodle.mark(classmate, "1.1")
    teacher = moodle.launch(moodle.teacher, link)
    extension = {"student": classmate.user_id, "until": "2041-01-01T00:00"}
    assert teacher.post(page_of(link) + "/extensions", data=extension).status_code == 303
    aid = Aid("a1", section, AidKind.NOTE, COURSE_NOTE, COURSE_NOTE)
    launch = db.get(Launch, teacher.launch_id)
    edit = record_edit(
        db, launch, Wording.SENTENCE(sentence=COURSE_NOTE), [AidChange(aid, "a1", book)]
    )
    where = {"course_id": moodle.course_id, "book_id": book, "section_id": section}
    quote = {"start": 0, "end": 3, "exact": "1.1", "prefix": "", "suffix": ""}
    kind = {"role": "student", "kind": "note", "colour": "yellow", "audience": "private"}
    ids = {"id": NOTE_ID, "thread_id": NOTE_ID, "user_id": classmate.user_id}
    db.add(Note(**ids, **where, **quote, **kind, text=PRIVATE_NOTE))
    db.commit()
    roster_job.read_now(db, db.get(CourseSync, moodle.course_id))  # so that no walk brings news
    moodle.work()
    concept = next(iter(moodle.guide.findings.concepts))
    values = extension | {
        "book": book,
        "section": section,
        "path": moodle.guide.book.resources[0].path,
        "activity": link.custom["activity"],
        "edit_id": edit.id,
        "note": NOTE_ID,
        "aid": "a1",
        "question": any_question(moodle.site, moodle.guide),
        "q": "marginalia",
    }
    values |= dict.fromkeys(("concept", "check", "key"), concept)
    return Scene(moodle, values, classmate.user_id)


def assert_keeps(secrets, rule, response):
    body = response.get_data().decode(errors="replace")
    assert not [secret for secret in secrets if secret in body], f"{rule} gives them away"


def in_a_course(rule):
    return "launch" in rule.arguments


def test_no_route_serves_a_browser_that_did_not_launch(scene):
    room = scene.room
    teacher, stranger = room.launch(room.teacher), room.launch(room.student)
    before = scene.rows()
    for client in (room.app.test_client(), stranger.client):
        for rule, response in scene.walk(client, teacher.launch_id):
            assert response.status_code == 401 or not in_a_course(rule), rule
            assert_keeps(
                (CLASSMATE, PRIVATE_NOTE, COURSE_NOTE, ACTIVITY, BOOK_TEXT), rule, response
            )
    assert scene.rows() == before


def test_no_route_takes_a_form_from_another_site(scene):
    teacher, before = scene.room.launch(scene.room.teacher), scene.rows()
    forged = {"headers": {"Sec-Fetch-Site": "cross-site"}, "methods": ("POST", "PUT", "DELETE")}
    for rule, response in scene.walk(teacher.client, teacher.launch_id, **forged):
        assert response.status_code == 403 or not in_a_course(rule), rule
    assert scene.rows() == before


def test_each_role_gets_only_what_is_its_own(scene):
    room = scene.room
    for role, claim in [("student", LEARNER), ("guest", MENTOR), ("designer", DESIGNER)]:
        person = room.launch(room.enrol(role, claim))
        before = scene.rows(but_user=person.user_id)
        for rule, response in scene.walk(person.client, person.launch_id):
            if (
                in_a_course(rule)
                and role not in room.app.blueprints[rule.endpoint.split(".")[0]].roles
            ):
                assert response.status_code == 403, f"{rule} admits a {role}"
            assert_keeps((CLASSMATE, PRIVATE_NOTE), rule, response)
        after = scene.rows(but_user=person.user_id)
        if role == "designer":  # who may change the course, but nothing of a student's
            before, after = (
                [
                    row
                    for rows in tables.values()
                    for row in rows
                    if getattr(row, "user_id", None) == scene.classmate_id
                ]
                for tables in (before, after)
            )
        assert after == before, f"a {role} changed it"


def test_an_assistant_reaches_only_their_own_students_and_changes_nothing(scene, db):
    room, question = scene.room, "querulous question"
    note = db.get(Note, NOTE_ID)
    note.audience, note.text, scene.values["q"] = "instructors", question, "querulous"
    db.add(Reader(note_id=NOTE_ID, user_id=scene.classmate_id, course_id=room.course_id))
    db.commit()
    room.launch(room.enrol("Own Pupil", LEARNER, groups=(5,)))
    person = room.enrol("Assistant", INSTRUCTOR, roster_roles=[LEARNER], groups=(5,))
    assistant = room.launch(person)
    before, seen = scene.rows(but_user=assistant.user_id), ""
    for rule, response in scene.walk(assistant.client, assistant.launch_id):
        if in_a_course(rule):
            pages = room.app.blueprints[rule.endpoint.split(".")[0]]
            admitted = pages.admitted_to(room.app.view_functions[rule.endpoint])
            assert response.status_code == 403 or "assistant" in admitted, rule
        assert_keeps((CLASSMATE, question), rule, response)
        seen += response.get_data().decode(errors="replace")
    assert scene.rows(but_user=assistant.user_id) == before
    assert all(words in seen for words in ("Own Pupil", ACTIVITY, BOOK_TEXT))

    # No page of theirs leads to one that refuses them.
    links = set(re.findall(rf'href="(/l/{assistant.launch_id}/(?!books/)[^"#?]*)', seen))
    assert [link for link in links if assistant.get(link).status_code == 403] == []

    room.launch(room.teacher).post(f"team/{assistant.user_id}", data={"remit": "class"})
    assert CLASSMATE in assistant.text("class/students")
    assert question in assistant.text(f"notebook/{room.guide.book_id}")


def test_an_instructor_sees_the_class_but_no_private_note(scene):
    teacher, seen = scene.room.launch(scene.room.teacher), ""
    for rule, response in scene.walk(teacher.client, teacher.launch_id):
        assert_keeps([PRIVATE_NOTE], rule, response)
        seen += response.get_data().decode(errors="replace")
    # The walk does reach what the other tests say that nobody else can.
    assert all(secret in seen for secret in (CLASSMATE, COURSE_NOTE, ACTIVITY, BOOK_TEXT))


def test_nothing_crosses_into_another_course_or_platform(scene, app, site, guide, db):
    room = scene.room
    bookless = room.lms.add_course()
    bookless = room.launch(room.lms.enrol(bookless, "Outsider", INSTRUCTOR), course=bookless)
    # The same teacher, and the same student, in a course that has the same book.
    twin = room.lms.add_course()
    room.launch(
        next(person for person in room.course.people.values() if person.name == CLASSMATE),
        course=twin,
    )
    with_the_book = room.launch(room.teacher, course=twin)
    add_to_course(
        db, db.get(Launch, with_the_book.launch_id).course, db.get(Edition, guide.edition_id)
    )
    db.commit()
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        other = Classroom(app, lms, guide)
        abroad = other.launch(other.teacher)
    before = scene.rows()
    for person, secrets in [
        (abroad, [CLASSMATE]),
        (with_the_book, []),
        (bookless, [CLASSMATE, BOOK_TEXT]),
    ]:
        for rule, response in scene.walk(person.client, person.launch_id):
            assert_keeps([*secrets, PRIVATE_NOTE, COURSE_NOTE, ACTIVITY], rule, response)
    assert scene.rows() == before
