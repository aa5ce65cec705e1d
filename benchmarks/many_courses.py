"""A page's cost among many courses: python -m benchmarks.many_courses [COURSES] [--home FOLDER]

Every tenth course has ten books, and the others one. The mixes differ, and each course has edited
each of its books, so no two can share what is prepared. Each course's students are in mid-term.
A course alone and all of them in turn are timed on the same views, by CPU time in one process.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil
from sqlalchemy import event, select

from benchmarks.campus import LARGEST_BOOK, SMALL_BOOK
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import add_to_course, read_upload, store_edition
from lti_app.course.changes import ConceptChange, DefinitionChange, NewConcept
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course, local_user
from lti_app.course.summaries import Wording
from lti_app.library.jobs import analyse_now
from lti_app.server.app import create_app
from lti_app.server.gunicorn import warm_up
from lti_app.study.preparation import prepare_course
from lti_app.tables.books import Edition
from lti_app.tables.courses import Launch
from scoring.answers import book_path
from tests.mid_term import assign_weeks, enrol
from tests.people import sign_in

BOOKS = (
    LARGEST_BOOK,
    SMALL_BOOK,
    "american-government-4e",
    "eloquent-javascript",
    "introduction-anthropology",
    "opendsa",
    "openstax-microeconomics-3e-converted",
    "openstax-python-converted",
    "openstax-sociology-3e-converted",
    "openstax-statistics-2e-converted",
    "principles-finance-2e",
    "principles-financial-accounting",
)
STUDENTS = 6  # in each course
HALF = STUDENTS // 2
GZIP = {"Accept-Encoding": "gzip"}


def analysed(site, name):
    with book_path(name).open("rb") as file, site.session() as db, db.begin():
        edition = store_edition(site, db, local_user(db, "Staff"), read_upload("book.epub", file))
    analyse_now(site, edition.id, lambda step, share: None)
    return edition.id


def edit(app, title, changes):
    staff = sign_in(app, "Staff", "instructor", title)
    with app.extensions["site"].session() as db, db.begin():
        summary = Wording.VERSION_SAVED(name=title)
        record_edit(db, db.get_one(Launch, staff.launch_id), summary, changes)


def stock(site, courses):
    app, editions = create_app(site), [analysed(site, name) for name in BOOKS]
    for number in range(courses):
        title, draw = f"Course {number}", random.Random(number)
        mix = draw.sample(editions, 10) if number % 10 == 9 else [editions[number % len(editions)]]
        with site.session() as db, db.begin():
            course = local_course(db, title)
            for edition_id in mix:
                add_to_course(db, course, db.get_one(Edition, edition_id))
            guides = course_guides(db, course)
            first = next(iter(guides.values()))
            assign_weeks(db, course, first)
            enrol(db, course, first, range(number * STUDENTS, (number + 1) * STUDENTS))
        terms = {book: draw.choice([*guide.findings.concepts]) for book, guide in guides.items()}
        edit(app, title, [DefinitionChange(title, term, book) for book, term in terms.items()])


def readings(site, title):
    """The course's id, and two sections of its first book."""
    with site.session() as db:
        course = local_course(db, title)
        guide = next(iter(course_guides(db, course).values()))
        weighty = [key for key, section in guide.findings.sections.items() if section.words > 300]
        chosen = random.Random(title).sample(weighty, 2)
        return course.id, [f"books/{guide.book_id}/{section}" for section in chosen]


def prepare(site, courses):
    start = time.process_time()
    for number in range(courses):
        course_id, paths = readings(site, f"Course {number}")
        prepare_course(site, course_id)
        print(*paths)
    print(f"they were prepared in {time.process_time() - start:.0f} s", file=sys.stderr)


def measure(site, paths):
    app, queries = warm_up(create_app(site)), []
    event.listen(site.engine, "before_cursor_execute", lambda *_: queries.append(None))
    courses = range(len(paths))
    large = [number for number in courses if number % 10 == 9]
    students = [
        [
            sign_in(app, f"Student {c * STUDENTS + s}", "student", f"Course {c}")
            for s in range(STUDENTS)
        ]
        for c in courses
    ]

    def view(course, student, section):
        queries.clear()
        start = time.process_time()
        assert (
            students[course][student].get(paths[course][section], headers=GZIP).status_code == 200
        )
        return 1000 * (time.process_time() - start), len(queries)

    def say(what, views):
        times = [taken for taken, _ in views]
        print(
            f"{what}: mean {statistics.mean(times):.1f} ms, worst {max(times):.0f} ms, "
            f"{statistics.mean(count for _, count in views):.1f} queries"
        )
        return statistics.mean(times)

    def compare(what, alone, in_turn):
        for which, chosen in (("all", courses), ("ten books", large)):
            one = say(f"{what}, {which}, each alone", [v for c in chosen for v in alone[c]])
            many = say(f"{what}, {which}, in turn", [v for c in chosen for v in in_turn[c]])
            print(f"    {many / one:.2f} times")

    say("a course's first page in this process", [view(course, 0, 0) for course in courses])
    alone, again_alone = {}, {}
    for course in courses:  # all that this course's views need is at hand, as if it were alone
        for student in range(STUDENTS):
            view(course, student, 0)
        view(course, 0, 1)
        alone[course] = [view(course, student, 1) for student in range(1, HALF)]
        again_alone[course] = [view(course, student, 1) for student in range(1, HALF)]
    rounds = [[view(course, student, 1) for course in courses] for student in range(HALF, STUDENTS)]
    compare("a section new to the student", alone, list(zip(*rounds, strict=True)))
    for course in courses:
        view(course, HALF, 1)
    compare("the same section again", again_alone, [[view(c, HALF, 1)] for c in courses])
    print(f"resident memory: {psutil.Process().memory_info().rss / 2**20:.0f} MiB")

    def after_a_new_term(course):
        _, book, section = paths[course][0].split("/")
        term = f"term-{time.time_ns()}"
        edit(app, f"Course {course}", [ConceptChange(NewConcept("example", section), term, book)])
        return view(course, 0, 0)

    say(
        "ten books, the first page after a new term, before it is prepared",
        [*map(after_a_new_term, large)],
    )


@click.command()
@click.argument("courses", default=200)
@click.option("--home", type=Path, help="Keep the stocked site here, for the next run.")
@click.option("--only-prepare", is_flag=True, hidden=True)
def main(courses, home, only_prepare):
    with tempfile.TemporaryDirectory() as scratch:
        site = open_site(Settings(home=home or Path(scratch), public_url="https://localhost"))
        if only_prepare:
            with site.session() as db:
                is_stocked = db.scalar(select(Edition.id).limit(1))
            if not is_stocked:
                stock(site, courses)
            prepare(site, courses)
            return
        # In a process of its own, so that this one starts with nothing in memory.
        command = [sys.executable, "-m", __spec__.name, str(courses), "--only-prepare"]
        listed = subprocess.check_output([*command, "--home", site.settings.home], text=True)
        measure(site, [line.split() for line in listed.splitlines()])


if __name__ == "__main__":
    main()
