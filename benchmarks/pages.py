"""Every page and the commonest forms: python -m benchmarks.pages [BOOK STUDENTS]

Milliseconds inside the app: the first request, and the median of five more.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from benchmarks.campus import LARGEST_BOOK, mid_term
from lti_app.classroom.jobs import sweep
from lti_app.core.site import Site
from lti_app.course.books import load_section
from lti_app.course.guides import Guide
from lti_app.server.app import create_app
from scoring.answers import book_path
from tests.lti_app.notes.noting import draft_on
from tests.people import sign_in
from tests.routes import counting_queries, course_pages

COMPRESSED = {"Accept-Encoding": "br, gzip"}


def measure(site: Site, name: str, ask: Callable) -> tuple[float, float, int, str]:
    times = []
    for _ in range(6):
        with counting_queries(site) as queries:
            start = time.perf_counter()
            response = ask(headers=COMPRESSED)
            response.get_data()
            times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:]), times[0], len(queries), f"{name} {response.status_code}"


def report(site: Site, guide: Guide) -> None:
    app = create_app(site)
    student = sign_in(app, "Student 0", "student")
    instructor = sign_in(app, "Demo instructor", "instructor")
    asks = {
        rule.rule.removeprefix("/l/<launch>"): partial(
            (student if is_open else instructor).get, path
        )
        for rule, path, is_open in course_pages(app, guide)
    }
    with site.session() as db:
        section = load_section(db, guide.edition_id, list(guide.findings.sections)[9])
    here = f"{guide.book_id}/{section.id}"
    claim = {"claim": "known", "section": f"{guide.book_id}:{section.id}"}
    note = draft_on(section, section.text[:40])
    asks |= {
        "POST done": partial(student.post, f"done/{here}"),
        "POST claim": partial(student.post, "claims", data=claim),
        "POST note": partial(student.post, f"notes/{guide.book_id}", json=note),
        "POST place": partial(student.post, f"places/{here}", data={"start": 1}),
    }
    student.get(f"books/{here}")  # a process's first page also loads the course
    sweep(site)  # as the worker does every minute
    print("median  first  queries")
    for row in sorted((measure(site, *ask) for ask in asks.items()), reverse=True):
        print("{:6.1f} {:6.0f} {:8}  {}".format(*row))


@click.command()
@click.argument("book", default=LARGEST_BOOK)
@click.argument("students", default=3000)
def main(book: str, students: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        report(*mid_term(Path(home), book_path(book), students))


if __name__ == "__main__":
    main()
