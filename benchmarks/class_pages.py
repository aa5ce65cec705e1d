"""The pages about a class, late in its term: python -m benchmarks.class_pages [STUDENTS]

Milliseconds of CPU time, and queries: with no record stored, and once the worker has stored them.
"""

import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import click
from sqlalchemy import insert, select

from lti_app.classroom.jobs import sweep
from lti_app.classroom.records import assigned_work
from lti_app.core.settings import Settings
from lti_app.core.site import Site, open_site
from lti_app.course.books import read_upload
from lti_app.course.changes import DueDateChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.course.summaries import Wording
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.library.jobs import analyse_now
from lti_app.server.app import create_app
from lti_app.tables import now
from lti_app.tables.activities import Activity, Done, Grading
from lti_app.tables.courses import Launch, Membership, Role, User
from lti_app.tables.practice import Attempt, StoredQuestion
from scoring.answers import book_path
from tests.people import Person, sign_in
from tests.routes import counting_queries

BOOK = "openstax-microeconomics-3e-converted"
WEEKS, WEEKS_PAST, SECTIONS_A_WEEK = 15, 13, 5


def late_in_term(home: Path, students: int) -> tuple[Site, Person]:
    site = open_site(Settings(home=home, public_url="https://localhost"))
    with book_path(BOOK).open("rb") as file:
        edition = add_demo_book(site, read_upload(book_path(BOOK).name, file))
    analyse_now(site, edition.id, lambda step, share: None)
    instructor = sign_in(create_app(site), "Demo instructor", "instructor")
    with site.session() as db, db.begin():
        course = local_course(db, COURSE)
        guide = course_guides(db, course)[edition.book_id]
        sections = [[guide.book_id, section] for section in guide.findings.sections]
        for week in range(WEEKS):
            readings = sections[week * SECTIONS_A_WEEK :][:SECTIONS_A_WEEK]
            names = {"key": f"week{week}", "link_id": f"week{week}"}
            title = f"Week {week + 1}: {guide.sections[readings[0][1]].title}"
            terms = {"readings": readings, "grading": Grading.WEIGHTED, "points": 10}
            db.add(Activity(course_id=course.id, title=title, **names, **terms))
        dates = [
            DueDateChange(now() + timedelta(weeks=week - WEEKS_PAST, days=3), f"week{week}")
            for week in range(WEEKS)
        ]
        launch = db.get_one(Launch, instructor.launch_id)
        record_edit(db, launch, Wording.SENTENCE(sentence="Dates"), dates)
        questions = {question.id: question for question in db.scalars(select(StoredQuestion))}
        for number in range(students):
            user = User(lms_id=f"Student {number}", name=f"Student {number}")
            db.add(user)
            db.flush()
            row = {"course_id": course.id, "user_id": user.id}
            db.add(Membership(**row, role=Role.STUDENT, launched=True))
            work_through(db, row | {"book_id": guide.book_id}, assigned_work(db, course), questions)
    return site, instructor


def work_through(db, row: dict, assignments, questions) -> None:
    """Most keep up. Some vanish, and now and then a week is late or left half done."""
    draw, marks, tries = random.Random(row["user_id"]), [], []
    weeks = draw.randrange(WEEKS_PAST) if draw.random() < 0.1 else WEEKS_PAST + draw.randrange(2)
    skill = draw.betavariate(7, 3)
    for assignment in assignments[:weeks]:
        moment = min(now(), assignment.due_at + timedelta(days=1 if draw.random() < 0.05 else -1))
        for task in assignment.tasks[: 8 if draw.random() < 0.05 else None]:
            here = row | {"section_id": task.reading.section}
            if task.is_section:
                marks.append(here | {"done_at": moment})
                continue
            here |= {"question_id": task.question, "response": []}
            here |= {"concept_id": questions[task.question].concept_id}
            for number, correct in enumerate([True] if draw.random() < skill else [False, True], 1):
                answered_at = moment + timedelta(seconds=number)
                tries.append(here | dict(number=number, correct=correct, answered_at=answered_at))
    if marks:
        db.execute(insert(Done), marks)
        db.execute(insert(Attempt), tries)


def cost(site: Site, instructor: Person, path: str, times: int) -> str:
    spent = []
    for _ in range(times):
        with counting_queries(site) as queries:
            start = time.process_time()
            assert instructor.get(path).status_code == 200
            spent.append(1000 * (time.process_time() - start))
    return f"{statistics.median(spent):6.0f} ms {len(queries):3} queries"


def report(site: Site, instructor: Person) -> None:
    with site.session() as db:
        student = db.scalar(select(Membership.user_id).filter_by(role=Role.STUDENT))
    pages = ("", "/students", "/students.csv", "/reminders?activity=week9", f"/students/{student}")
    instructor.get(f"class/students/{student}")  # a process's first page also loads the course
    print("nothing stored", cost(site, instructor, "class/students", 1))
    sweep(site)
    for page in pages:
        print(cost(site, instructor, f"class{page}", 5), f"class{page}")


@click.command()
@click.argument("students", default=500)
def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        report(*late_in_term(Path(home), students))


if __name__ == "__main__":
    main()
