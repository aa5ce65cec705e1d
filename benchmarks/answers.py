"""What an answer costs the server: python -m benchmarks.answers [BOOK]

Each student of a class in mid-term opens one assigned section and answers its practice, wrongly
one time in three. It counts one process's CPU time, with no network between.
"""

import random
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.campus import LARGEST_BOOK, mid_term
from lti_app.core.site import Site
from lti_app.course.guides import Guide
from lti_app.course.members import local_course
from lti_app.demo.app import COURSE
from lti_app.server.app import create_app
from scoring.answers import book_path
from tests.lti_app.practice.answering import respond, stored_questions
from tests.people import sign_in

STUDENTS = 300


def report(site: Site, guide: Guide, title: str = COURSE, students: int = STUDENTS) -> None:
    app, chance = create_app(site), random.Random(0)
    with site.session() as db:
        course = local_course(db, title)
        section = next(s.id for s in guide.findings.sections.values() if s.reminders)
        asked = stored_questions(db, course, guide, section_id=section, is_practice=True)
    costs: dict[bool, list[float]] = {True: [], False: []}
    for number in range(students):
        student = sign_in(app, f"Student {number}", "student", title)
        student.get(f"books/{guide.book_id}/{section}")
        for posed in (posed for posed in asked if posed.question.options):
            right, start = chance.random() > 1 / 3, time.process_time()
            if respond(student, posed, right=right, query="?part=1").status_code != 200:
                raise click.ClickException(f"The answer to {posed.id} was refused.")
            costs[right].append(1000 * (time.process_time() - start))
    for right, spent in costs.items():
        median, worst = np.percentile(spent, [50, 99])
        outcome = "right" if right else "wrong"
        print(f"{len(spent)} {outcome} answers: median {median:.0f} ms, 99% within {worst:.0f}")


@click.command()
@click.argument("book", default=LARGEST_BOOK)
def main(book: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        report(*mid_term(Path(home), book_path(book), STUDENTS))


if __name__ == "__main__":
    main()
