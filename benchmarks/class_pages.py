"""The pages about a class, late in its term: python -m benchmarks.class_pages [STUDENTS]

Milliseconds of CPU time, and queries: with no record stored, once the worker has stored them, and
just after a due date has changed.
"""

import statistics
import tempfile
import time
from pathlib import Path

import click

from benchmarks.term import late_in_term
from lti_app.classroom.jobs import sweep
from lti_app.core.settings import Settings
from lti_app.core.site import Site
from lti_app.course.members import class_of
from tests.lti_app.assignments.teaching import in_minutes, schedule
from tests.people import Person
from tests.routes import counting_queries


def cost(site: Site, instructor: Person, path: str, times: int) -> str:
    spent = []
    for _ in range(times):
        with counting_queries(site) as queries:
            start = time.process_time()
            assert instructor.get(path).status_code == 200
            spent.append(1000 * (time.process_time() - start))
    return f"{statistics.median(spent):6.0f} ms {len(queries):3} queries"


def report(room, instructor: Person) -> None:
    site, link = room.site, room.course.links[9]
    with site.session() as db:
        student = db.scalar(class_of(room.course_id))
    reminders = f"/reminders?activity={link.custom['activity']}"
    pages = ("", "/students", "/students.csv", reminders, f"/students/{student}")
    instructor.get(f"class/students/{student}")  # a process's first page also loads the course
    print("nothing stored", cost(site, instructor, "class/students", 1))
    sweep(site)
    for page in pages:
        print(cost(site, instructor, f"class{page}", 5), f"class{page}")
    assert schedule(instructor, link, due=in_minutes(60)).status_code == 303
    print("a date changed", cost(site, instructor, "class/students", 1))


@click.command()
@click.argument("students", default=500)
def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), public_url="https://localhost")
        with late_in_term(settings, students) as (room, instructor):
            report(room, instructor)


if __name__ == "__main__":
    main()
