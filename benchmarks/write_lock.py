"""How long heavy actions keep other writers waiting: python -m benchmarks.write_lock [STUDENTS]

For each action on a large course, the longest of its transactions, from the first write to the end
of the commit: in milliseconds by the clock, and of CPU time.
"""

import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from unittest.mock import patch

import click
from lxml import html
from sqlalchemy import event, insert

from analysis.question import QuestionKind
from benchmarks.launches import add_book
from benchmarks.term import late_in_term
from lti_app.assignments.jobs.regrades import regrade_course
from lti_app.classroom import jobs as records
from lti_app.classroom.records import assigned_work
from lti_app.core.settings import Settings
from lti_app.core.write_lock import WRITING
from lti_app.course.members import class_of, local_course
from lti_app.course.questions import find_question
from lti_app.library.course_copy import copy_course
from lti_app.library.jobs import analyse_now
from lti_app.privacy.erasure import erase_course, erase_person
from lti_app.server import expiry
from lti_app.server.backups import back_up
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch, Role, User
from tests.lti_app.assignments import grading, teaching
from tests.people import run_jobs
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of

LARGE_BOOK = "openstax-college-physics-2e-converted"
IMPORTED, EXPIRED = 500, 20_000  # questions, and sign-ins


@contextmanager
def timed(site, action):
    began, held, dialect = {}, [(0.0, 0.0)], site.engine.dialect

    def note_write(_connection, cursor, statement, *_):
        if WRITING.match(statement):
            began.setdefault(cursor.connection, (time.monotonic(), time.thread_time()))

    def noting(end):
        def note_end(connection):
            end(connection)
            if start := began.pop(connection.dbapi_connection, None):
                held.append((time.monotonic() - start[0], time.thread_time() - start[1]))

        return note_end

    event.listen(site.engine, "before_cursor_execute", note_write)
    ends = {name: noting(getattr(dialect, name)) for name in ("do_commit", "do_rollback")}
    with patch.multiple(dialect, **ends):
        yield
    event.remove(site.engine, "before_cursor_execute", note_write)
    clock, cpu = (1000 * max(times) for times in zip(*held, strict=True))
    print(f"{clock:6.0f} ms {cpu:6.0f} ms of CPU {len(held) - 1:4} writes  {action}", flush=True)


def saved(instructor, response):
    if response.status_code == teaching.ASKS_FIRST:
        response = teaching.agree(instructor, response)
    assert response.status_code == 303, response.text


def send_form(instructor, address, having, **fields):
    """The form that has this field, as the page fills it in."""
    page = html.fromstring(instructor.get(address).text)
    (form,) = page.xpath(f"//form[.//*[@name='{having}']]")
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    saved(instructor, instructor.post(form.action or address, data=values | fields))


def change_grades(room, instructor, students):
    site, link = room.site, room.course.links[9]
    with timed(site, "an extension"):
        saved(instructor, grading.extend(instructor, link, students[0], teaching.in_minutes(60)))
    with timed(site, "a due date"):
        saved(instructor, teaching.schedule(instructor, link, due=teaching.in_minutes(-60)))
    with timed(site, "the weights of every week"):
        send_form(
            instructor, "grading", "past", past="on", **grading.scheme_form(reading=20, practice=80)
        )
    with timed(site, "regrading the class"):
        regrade_course(site, room.course_id)
    with timed(site, "zeros for the class"):
        saved(instructor, instructor.post(f"{page_of(link)}/zeros", data={"student": students}))
    with timed(site, "storing the class's records"):
        records.sweep(site)


def change_questions(room, instructor):
    site, bank = room.site, f"review/{room.guide.book_id}"
    with site.session() as db:
        course = db.get_one(Course, room.course_id)
        keys = [task.question for task in assigned_work(db, course)[1].tasks if task.question]
        asked = (find_question(db, course, room.guide, key).question for key in keys)
        question = next(each for each in asked if each.kind is QuestionKind.CHOICE)
    with timed(site, "correcting a key, and marking again"):
        other = (question.key[0] + 1) % len(question.options)
        send_form(instructor, f"{bank}/questions/{question.id}/words", "right", right=other)
    gift = "\n\n".join(f"What is twice {n}? {{={2 * n} ~{2 * n + 1}}}" for n in range(IMPORTED))
    with timed(site, f"importing {IMPORTED} questions"):
        file = {"file": (BytesIO(gift.encode()), "bank.gift")}
        review = instructor.post(f"{bank}/imports", data=file).location
        homes = instructor.page(review).xpath("//select[starts-with(@name, 'home-')]/@name")
        send_form(instructor, review, "use", use="extra", **dict.fromkeys(homes, question.section))


def keep_house(room, instructor, students):
    site = room.site
    for number in range(len(students)):
        room.enrol(f"Newcomer {number}", LEARNER)
    site.queue.flush()
    with timed(site, "a roster that doubles the class"):
        instructor.post("roster")
        run_jobs(site)
    with site.session() as db, db.begin():
        old = {"course_id": room.course_id, "role": Role.STUDENT, "browser": "", "details": {}}
        old |= {"expires_at": now() - timedelta(days=2)}
        rows = [old | {"user_id": students[n % len(students)]} for n in range(EXPIRED)]
        db.execute(insert(Launch), rows)
    with timed(site, f"expiring {EXPIRED:,} sign-ins"):
        expiry.sweep(site)
    with timed(site, "a backup"):
        back_up(site, site.settings.home / "backup.zip")
    with site.session() as db:
        course = db.get_one(Course, room.course_id)
        with timed(site, "copying the course"):
            copy_course(db, course, local_course(db, "Next term"))
            db.commit()
        with timed(site, "erasing a student"):
            erase_person(db, db.get_one(User, students[1]), course)
        with timed(site, "erasing the course"):
            erase_course(site, db, course)


def store_analysis(site):
    edition = add_book(site, LARGE_BOOK)
    with timed(site, "storing an analysis of Physics, with its questions"):
        analyse_now(site, edition.id, lambda step, share: None)


@click.command()
@click.argument("size", metavar="STUDENTS", default=500)
def main(size):
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), public_url="https://localhost")
        with late_in_term(settings, size) as (room, instructor):
            with room.site.session() as db:
                students = db.scalars(class_of(room.course_id)).all()
            change_grades(room, instructor, students)
            change_questions(room, instructor)
            keep_house(room, instructor, students)
            store_analysis(room.site)


if __name__ == "__main__":
    main()
