"""CPU time of a whole search request: `python -m benchmarks.search [BOOK]`.

The searches run in a new process that has shown one section, as a web worker would have.
"""

import sys
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.core.templating import compile_templates
from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book, create_demo_app
from lti_app.library.jobs import analyse_now
from scoring.answers import book_path

QUERIES = (
    "kinetic energy",
    "torque",
    "force",
    "what is the law of conservation of angular momentum?",
    '"speed of light"',
    "how does a lens form an image of a distant object",
    "accelaration",
    "m/s",
    "the",
)


def time_searches(home: Path, book_id: str) -> None:
    app = create_demo_app(open_site(Settings(home=home)), book_id)
    compile_templates(app.jinja_env)  # as `serve` does
    client = app.test_client()
    section = client.get("/demo/student", follow_redirects=True).request.path
    url = f"{section.partition('/books/')[0]}/search/{book_id}"

    def milliseconds(query: str) -> float:
        began = time.process_time()
        response = client.get(url, query_string={"q": query}, headers={"Accept-Encoding": "br"})
        assert response.status_code == 200
        return 1000 * (time.process_time() - began)

    print(f"{'The first search of the process':56}{milliseconds('electric field'):5.0f} ms")
    for query in QUERIES:
        print(f"{query:56}{milliseconds(query):5.0f} ms")
    tracemalloc.start()
    milliseconds("magnetic flux")
    kept, most = tracemalloc.get_traced_memory()
    print(f"A search takes {most / 1e6:.1f} MB while it runs, and keeps {kept / 1e6:.1f} MB.")


def main() -> None:
    path = book_path(sys.argv[1] if sys.argv[1:] else "openstax-college-physics-2e-converted")
    with TemporaryDirectory() as home, path.open("rb") as file:
        site = open_site(Settings(home=Path(home)))
        edition = add_demo_book(site, read_upload(path.name, file))
        analyse_now(site, edition.id, lambda step, share: None)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            fresh.submit(time_searches, Path(home), edition.book_id).result()


if __name__ == "__main__":
    main()
