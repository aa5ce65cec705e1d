"""A class answers graded questions together: python -m benchmarks.answering

300 students, late in a term of 15 graded weeks, answer through `foreread serve`, whose worker
sends their grades to a stand-in Moodle meanwhile. Four answers in five are right. First each
student answers one question at a random moment within ten seconds, which is 30 answers a second.
Then all 300 answer another at the same instant. A time runs from the click to the last byte.
"""

import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import click
import psutil
from sqlalchemy import func, select

from analysis.question import QuestionKind
from benchmarks.crowd import Browser, rush
from benchmarks.term import late_in_term
from lti_app.classroom.jobs import sweep
from lti_app.classroom.records import assigned_work
from lti_app.core.settings import Settings
from lti_app.course.members import class_of
from lti_app.course.questions import find_question
from lti_app.course.responses import option_names, right_options
from lti_app.tables.activities import Grade
from lti_app.tables.courses import Course
from lti_app.tables.practice import Attempt
from tests.cluster import wait_until
from tests.lti_app.practice.answering import address_of
from tests.nodes import served
from tests.people import sign_in_as

STUDENTS, ONE_MISS_IN = 300, 5


def last_week(room):
    """Its assignment, and those of its questions that have options."""
    with room.site.session() as db:
        course = db.get_one(Course, room.course_id)
        week = assigned_work(db, course)[-1]
        keys = [task.question for task in week.tasks if task.question]
        asked = [find_question(db, course, room.guide, key) for key in keys]
    return week, [posed for posed in asked if posed.question.kind is QuestionKind.CHOICE]


def answer(browser, person, posed):
    (key,) = right_options(posed.question)
    wrong = next(name for name in option_names(posed.question) if name != key)
    form = {"attempt": 1, "response": key if person.user_id % ONE_MISS_IN else wrong}
    browser.ask(person.url(f"{address_of(posed)}?part=1"), 200, form)


def measure(room, seconds):
    site, (week, (first, second, *_)) = room.site, last_week(room)
    with site.session() as db:
        students = db.scalars(class_of(room.course_id)).all()
    people = [sign_in_as(room.app, student, room.course_id, "student") for student in students]
    sweep(site)
    with served(site.settings) as (url, process):
        port, server = urlsplit(url).port, psutil.Process(process.pid)
        seats = [(Browser(port, "{name}={value}".format(**each.cookie)), each) for each in people]
        for browser, person in seats:  # they have the section open
            browser.ask(person.url(f"books/{first.book_id}/{first.question.section}"), 200)
        wait_until(lambda: not site.queue.pending_count())
        for posed, within in ((first, seconds), (second, 0)):
            print(f"{len(seats)} answers {f'within {within:g} s' if within else 'at one instant'}:")
            rush(server, [partial(answer, *seat, posed) for seat in seats], within)
    with site.session() as db:
        tried = db.scalar(
            select(func.count()).where(Attempt.question_id.in_([first.id, second.id]))
        )
        graded = db.scalar(select(func.count(Grade.share)).filter_by(activity_key=week.key))
    print(f"{tried} answers were stored, and {graded} students have a grade for the week")


@click.command()
@click.option("--seconds", default=10.0, help="The time within which they first all answer.")
@click.option("--database-url", default="", help="An empty PostgreSQL database, to use instead.")
@click.option("--files-url", default="", help="An empty place in S3, to use instead of a folder.")
def main(seconds, **storage):
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), public_url="https://localhost", **storage)
        with late_in_term(settings, STUDENTS) as (room, _):
            measure(room, seconds)


if __name__ == "__main__":
    main()
