"""CPU time and memory to make a book readable, beside `epub-browser ssg`.

    python -m benchmarks.import_speed [PATH-TO-epub-browser]

Each run is a new process, start-up included. Ours is the upload as the server does it, into a
site that exists already; the peer writes a static site. Neither analyses anything.
The one-page book shows what each spends on starting.
"""

import io
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from PIL import Image

from scoring import CORPUS

BOOKS = (
    "textbooks/openstax-college-physics-2e-converted",
    "textbooks/think-python-2e",
    "format/w3c-cnt-mathml-support",
)
RUNS = 3
UPLOAD = """
import resource, sys, time
from pathlib import Path
from werkzeug.datastructures import FileStorage
from lti_app.course.members import local_course, local_user
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.tables import now
from lti_app.tables.courses import Launch, Role
from lti_app.library.uploads import take_uploads

site = open_site(Settings(home=Path(sys.argv[2])))
with site.session() as db, db.begin():
    user, course = local_user(db, "Instructor"), local_course(db, "Course")
    launch = Launch(browser="", user=user, course=course, role=Role.INSTRUCTOR, expires_at=now())
    db.add(launch)

def spent():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime

before = spent()
with open(sys.argv[1], "rb") as file, site.session() as db:
    take_uploads(site, db, launch, [FileStorage(file, "book.epub")])
print(spent() - before, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def our_cost(book: Path) -> tuple[float, float]:
    """CPU seconds of the server and of the process that it starts, and that one's peak MB."""
    with tempfile.TemporaryDirectory() as home:
        printed = subprocess.check_output([sys.executable, "-c", UPLOAD, book, home])
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes


def peer_seconds(peer: str, book: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copy(book, scratch)  # the peer writes beside its input
        command = [peer, "ssg", copy, "-o", f"{scratch}/out"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{peer} failed on {book.name}")
    return usage.ru_utime + usage.ru_stime


def with_large_images(book: Path, copy: Path) -> Path:
    """The same book with a photograph's worth of noise for every JPEG."""
    picture = io.BytesIO()
    noise = random.Random(0).randbytes(720 * 540 * 3)
    Image.frombytes("RGB", (720, 540), noise).save(picture, "JPEG", quality=92)
    with ZipFile(book) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, picture.getvalue() if name.endswith(".jpg") else source.read(name)
            )
    return copy


def main() -> None:
    peer = sys.argv[1] if sys.argv[1:] else shutil.which("epub-browser")
    if peer is None:
        sys.exit("Install epub-browser from PyPI in a venv of its own, and give its path.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once
    books = [CORPUS / "books" / f"{name}.epub" for name in BOOKS]
    for book in books:
        runs = [(our_cost(book)[0], peer_seconds(peer, book)) for _ in range(RUNS)]
        own, other = (statistics.median(seconds) for seconds in zip(*runs, strict=True))
        print(f"{book.stem:40} {own:5.2f} s, epub-browser {other:5.2f} s, ratio {own / other:.2f}")
    with tempfile.TemporaryDirectory() as scratch:
        for book in (books[0], with_large_images(books[0], Path(scratch, "large.epub"))):
            seconds, megabytes = our_cost(book)
            size = book.stat().st_size / 2**20
            print(f"a {size:3.0f} MB copy: {seconds:.2f} s, {megabytes:.0f} MB of memory at most")


if __name__ == "__main__":
    main()
