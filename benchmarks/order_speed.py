"""Time to order 500 analysed documents, and to recheck a move through the studio's own URL.

    python -m benchmarks.order_speed

The documents are sections of real textbooks, each uploaded as an HTML file of its own.
"""

import random
import tempfile
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from statistics import median

from analysis.order.review import check
from analysis.order.suggestions import by_the_paper, suggest
from analysis.order.syllabus import own_order
from benchmarks.textbooks import SCORED
from epub_tools.read import read_book
from lti_app.core.settings import Settings
from lti_app.core.site import Site, open_site
from lti_app.course.books import import_book, read_upload
from lti_app.course.members import local_course, local_user
from lti_app.library.jobs import analyse_now
from lti_app.server.app import create_app
from lti_app.studio.sources import Texts, course_collection
from scoring.answers import book_path
from tests.people import sign_in

DOCUMENTS = 500
MOVES = 30


def timed(label: str, work: Callable[[], object], times: int = 1) -> None:
    walls, cpus = [], []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(f"  {label:<44}{median(walls):>8.0f} ms, CPU {median(cpus):.0f} ms", flush=True)


def sections_as_files() -> list[tuple[str, bytes]]:
    books = (read_book(book_path(name)) for name in SCORED[:4])
    pages = [s for book in books for s in book.sections if s.kind == "body" and len(s.text) > 2000]
    return [("page.html", section.html.encode()) for section in pages[:DOCUMENTS]]


def measure(site: Site, title: str, files: list[tuple[str, bytes]]) -> None:
    with site.session() as db:
        course, user = local_course(db, title), local_user(db, "Designer")
        for name, content in files:
            edition = import_book(site, db, course, user, read_upload(name, BytesIO(content)))
            db.commit()
            analyse_now(site, edition.id, lambda step, share: None)
    designer = sign_in(create_app(site), "Designer", "designer", title)
    print(title)
    timed("open the studio, the first time", lambda: designer.page("studio"))
    with site.session() as db:
        course = local_course(db, title)
        texts = Texts(db, course)
        collection = course_collection(db, course, texts)
        given = own_order(collection)
        count = len(given.readings)
        words = sum(
            len(section.text.split()) for book in texts.values() for section in book.sections
        )
        print(f"  {count} readings, {words:,} words, {len(collection.needs.part):,} needs")
        timed("suggest an order", lambda: suggest(collection, texts, given))
        timed(
            "the paper's method", lambda: by_the_paper(collection, texts, given.readings, "tfidf")
        )
    timed("the check alone", lambda: check(collection, given.readings), MOVES)
    chance, form = random.Random(0), {"revision": 0}

    def move() -> None:
        where = {"key": chance.choice(given.readings).key, "place": chance.randint(1, count)}
        reply = designer.post(
            "studio/move", data=form | where, headers={"Accept": "application/json"}
        )
        form["revision"] = reply.json["revision"]

    timed("a move: save, check, mend and draw the page", move, MOVES)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        site = open_site(Settings(home=Path(home), public_url="https://localhost"))
        physics = book_path("openstax-college-physics-2e-converted")
        measure(site, "College Physics", [(physics.name, physics.read_bytes())])
        measure(site, f"{DOCUMENTS} documents", sections_as_files())


if __name__ == "__main__":
    main()
