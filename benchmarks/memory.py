"""A web process's memory with 100 books in use: python -m benchmarks.memory

Each of 100 courses has its own stored copy of one of five textbooks, the largest among them.
A student of each reads three sections, plans a path and searches, twice over.
"""

import statistics
import tempfile
import time
from pathlib import Path

import psutil
import requests

from benchmarks.campus import LARGEST_BOOK, SMALL_BOOK
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import import_book, read_upload
from lti_app.course.members import local_course, local_user
from lti_app.library.jobs import analyse_now
from lti_app.search.index import make_index
from lti_app.server.app import create_app
from lti_app.tables.books import Analysis, Edition
from scoring.answers import book_path
from tests.nodes import served
from tests.people import sign_in

COPIES = 20
BOOKS = (
    LARGEST_BOOK,
    SMALL_BOOK,
    "american-government-4e",
    "introduction-anthropology",
    "principles-finance-2e",
)


def stock(site, name):
    """Yield each course's title, and the paths that its student asks for."""
    with book_path(name).open("rb") as file, site.session() as db:
        upload, findings = read_upload(f"{name}.epub", file), None
        sections = [section.id for section in upload.book.sections if len(section.text) > 2000][
            20:23
        ]
        for title in (f"{name} {copy}" for copy in range(COPIES)):
            edition = import_book(
                site, db, local_course(db, title), local_user(db, "Staff"), upload
            )
            db.commit()
            if findings is None:
                analyse_now(site, edition.id, lambda step, share: None)
                findings = db.get_one(Edition, edition.id, populate_existing=True).findings
            edition.findings, edition.analysis = findings, Analysis.DONE
            db.commit()
            make_index(site, edition.id)
            book = edition.book_id
            pages = [f"books/{book}/{section}" for section in sections]
            yield title, [*pages, f"path?goal={book}:{sections[0]}", f"search/{book}?q=value"]


def main(home):
    site = open_site(Settings(home=home, public_url="https://localhost"))
    app = create_app(site)
    shelves = [list(stock(site, name)) for name in BOOKS]
    courses = [course for some in zip(*shelves, strict=True) for course in some]
    students = [(sign_in(app, "Student", "student", title), paths) for title, paths in courses]
    with served(site.settings, "--processes", "1", "--no-worker") as (url, server):
        beside = psutil.Process(server.pid).children()
        (web,) = (child for parent in beside for child in parent.children())
        print(f"at the start: {web.memory_info().rss / 2**20:.0f} MB resident")
        most, loads = 0, []
        for student, paths in students * 2:
            cookies = {student.cookie["name"]: student.cookie["value"]}
            for path in paths:
                start = time.perf_counter()
                requests.get(url + student.url(path), cookies=cookies).raise_for_status()
                loads += [time.perf_counter() - start] if path == paths[0] else []
                most = max(most, web.memory_info().rss)
        tagger = any("spacy" in region.path for region in web.memory_maps())
        print(f"at most: {most / 2**20:.0f} MB resident; spaCy is {'' if tagger else 'not '}loaded")
        print(f"of that, its own: {web.memory_full_info().uss / 2**20:.0f} MB")
    median, worst = 1000 * statistics.median(loads), 1000 * max(loads[1:])
    print(f"a course's first section: median {median:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
