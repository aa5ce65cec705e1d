"""Pictures of a PDF's pages, drawn when first asked for and kept on this machine's disk."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from threading import BoundedSemaphore
from typing import IO

from lti_app.core.caches import remembered
from lti_app.core.disk_cache import trim_folder, writing
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.tables import now

WIDTHS = (600, 900, 1350, 1800, 2700)  # in pixels
FOLDER = "page-cache"  # in this machine's home
KEPT_UNUSED = timedelta(days=7)  # so that an erased book leaves nothing for long
FAILURE_KEPT = timedelta(minutes=10)
DRAWING_SECONDS = 60
TURN_SECONDS = 3
# The program that opens a stranger's file is told none of our settings or secrets.
PASSED_ON = ("PATH", "HOME", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")

logger = logging.getLogger(__name__)
_turns = BoundedSemaphore(2)


def page_picture(
    site: Site, edition_id: str, page: int, width: int, open_pdf: Callable[[], IO[bytes]]
) -> bytes:
    """As WebP. `open_pdf` is called only if this machine has no copy of the file."""
    folder = site.settings.home.absolute() / FOLDER
    path = folder / f"{edition_id}-{page}-{width}.webp"
    if (picture := _kept(path)) is None:
        with _turn():
            if (picture := _kept(path)) is None:  # a classmate may have asked first
                trim(site)
                picture = _draw(_copy(folder / f"{edition_id}.pdf", open_pdf), page, width)
                with writing(path) as file:
                    file.write(picture)
    if not picture:
        raise Refusal(
            "This page of the PDF cannot be drawn: it is damaged or too intricate. "
            "Read its text, and tell your instructor.",
            status=422,
        )
    return picture


@remembered(1, seconds=10)
def trim(site: Site) -> None:
    trim_folder(site.settings.home / FOLDER, site.settings.page_cache_mb, KEPT_UNUSED)


def _kept(path: Path) -> bytes | None:
    """An empty file stands for a page that failed, which is not tried again for a while."""
    with suppress(FileNotFoundError):
        if picture := path.read_bytes():
            os.utime(path)
        if picture or path.stat().st_mtime > (now() - FAILURE_KEPT).timestamp():
            return picture
    return None


@contextmanager
def _turn() -> Iterator[None]:
    """Slow pages must not hold all of a web process's threads. The reader asks again."""
    if not _turns.acquire(timeout=TURN_SECONDS):
        raise Refusal("Foreread is busy drawing other pages. Try again shortly.", status=503)
    try:
        yield
    finally:
        _turns.release()


def _copy(path: Path, open_pdf: Callable[[], IO[bytes]]) -> Path:
    """PDFium reads a file in many small pieces, each of which would be a request to S3."""
    try:
        os.utime(path)
    except FileNotFoundError:
        with open_pdf() as source, writing(path) as file:
            shutil.copyfileobj(source, file, 2**20)
    return path


def _draw(pdf: Path, page: int, width: int) -> bytes:
    """Empty if the page cannot be drawn."""
    program = [sys.executable, "-P", "-m", "epub_tools.facsimile.picture"]
    try:
        return subprocess.run(
            [*program, str(pdf), str(page), str(width)],
            env={name: os.environ[name] for name in PASSED_ON if name in os.environ},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=DRAWING_SECONDS,
            check=True,
        ).stdout
    except subprocess.SubprocessError as error:
        pdf.stat()  # if it was trimmed meanwhile, the page is not at fault
        complaint = getattr(error, "stderr", None) or b""
        logger.warning("%s %s", error, complaint[-300:].decode(errors="replace"))
        return b""
