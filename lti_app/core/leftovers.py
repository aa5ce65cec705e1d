"""What a killed process would leave behind. Each name starts with the time when it is overdue."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from io import BytesIO
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from sqlalchemy import event
from sqlalchemy.orm import Session

from lti_app.core.files import list_files, write_file
from lti_app.core.site import Site
from lti_app.tables import new_id, now

MARKS = "unfinished"  # a folder among the site's files
SCRATCH = "scratch"  # a folder in this machine's home
GRACE = timedelta(minutes=10)


@contextmanager
def scratch_folder(site: Site) -> Iterator[Path]:
    """A folder for one request's work."""
    remove_stale_scratch(site)  # here too, since a web machine may have no worker
    (parent := site.settings.home / SCRATCH).mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=_deadline(site), dir=parent) as folder:
        yield Path(folder).absolute()


def remove_stale_scratch(site: Site) -> None:
    for folder in filter(_is_overdue, site.settings.home.glob(f"{SCRATCH}/*-*")):
        shutil.rmtree(folder, ignore_errors=True)


def mark_doubtful(site: Site, path: str) -> str:
    """The file goes once the work in hand is overdue, unless it is in use then. Gives the mark."""
    mark = f"{MARKS}/{_deadline(site)}{new_id()}"
    write_file(site.files, mark, BytesIO(path.encode()))
    return mark


def mark_unfinished(site: Site, db: Session, path: str) -> None:
    """Call it before writing a file, which then goes again unless `db` commits."""
    mark = mark_doubtful(site, path)

    def unmark(_db: Session) -> None:
        with suppress(Exception):  # the commit stands, and the sweep spares a file in use
            site.files.rm_file(mark)

    event.listen(db, "after_commit", unmark, once=True)


def remove_unfinished(site: Site, files_in_use: Callable[[], Collection[str]]) -> None:
    """Only marked files go, so that opening the wrong database cannot cost the site its books."""
    for mark in list_files(site.files, MARKS):
        if _is_overdue(PurePath(mark)):
            path = site.files.cat_file(mark).decode()
            if path and path not in files_in_use() and site.files.exists(path):
                site.files.rm_file(path)
            site.files.rm_file(mark)


def _deadline(site: Site) -> str:
    return f"{(now() + timedelta(minutes=site.settings.book_minutes) + GRACE).timestamp():.0f}-"


def _is_overdue(path: PurePath) -> bool:
    return int(path.name.partition("-")[0]) < now().timestamp()
