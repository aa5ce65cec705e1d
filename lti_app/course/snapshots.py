"""What is prepared from a course's books, kept in files on each machine's disk.

A file's name says what it is for, and its version is a digest of the code and of all that it was
made from. A new version takes the old one's place. Any file may be removed at any time: whoever
needs it next makes it again.
"""

import logging
import os
import resource
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from filelock import FileLock
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.caches import remembered
from lti_app.core.digests import digest_of
from lti_app.core.disk_cache import trim_folder, writing
from lti_app.core.records import Unusable, read_records, write_records
from lti_app.core.site import Site
from lti_app.course.versions import ROOT, version_of
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course

Content = TypeVar("Content")

FOLDER = "snapshots"  # in this machine's home
KEPT_UNUSED = timedelta(days=7)
OPEN_FILES = 10_240  # each snapshot in use is one

logger = logging.getLogger(__name__)
_open: WeakValueDictionary[tuple[Path, str], object] = WeakValueDictionary()


@dataclass(frozen=True)
class Snapshot(Generic[Content]):
    """`owner` is the id of the course or edition with which the file is erased."""

    kind: type[Content]  # a dataclass
    owner: int | str
    subject: object  # what tells it from the owner's others of its kind
    sources: object  # all else that it is made from, as plain data
    make: Callable[[], Content]

    @property
    def name(self) -> str:
        return f"{self.owner}-{digest_of([self.kind.__name__, self.subject])}"

    @property
    def version(self) -> str:
        return digest_of([code_version(), self.sources])


@cache
def code_version() -> str:
    return version_of(ROOT, ("analysis/**/*.py", "epub_tools/book.py", "lti_app/**/*.py"))


def load_snapshot(db: Session, snapshot: Snapshot[Content]) -> Content:
    """One thread on a machine makes it, if need be, and the others wait."""
    if (content := ready_snapshot(db, snapshot)) is not None:
        return content
    path = _path(db.info["site"], snapshot.name)
    path.parent.mkdir(exist_ok=True)
    with FileLock(f"{path}.lock"):
        if (content := _read(path, snapshot)) is not None:
            return content
        made = snapshot.make()
        try:
            with writing(path) as file:
                write_records(file, made, snapshot.version)
        except OSError:  # a full disk need not stop people from reading
            logger.exception("snapshot not written")
            return made
    _trim(db.info["site"])
    return _read(path, snapshot) or made


def ready_snapshot(db: Session, snapshot: Snapshot[Content]) -> Content | None:
    """None if it has yet to be made."""
    return _read(_path(db.info["site"], snapshot.name), snapshot)


def _path(site: Site, name: str) -> Path:
    return site.settings.home.absolute() / FOLDER / name


def _read(path: Path, snapshot: Snapshot[Content]) -> Content | None:
    _allow_open_files()
    version = snapshot.version
    try:
        os.utime(path)
        content = _open.get((path, version))
        if not isinstance(content, snapshot.kind):
            content = _open[path, version] = read_records(path, snapshot.kind, version)
    except (FileNotFoundError, Unusable):
        return None
    return content


@cache
def _allow_open_files() -> None:
    """The usual limit of 1,024 is only a default, which a process may raise for itself."""
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(OPEN_FILES, ceiling)
    if 0 <= allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


@remembered(1, seconds=10)
def _trim(site: Site) -> None:
    trim_folder(site.settings.home / FOLDER, site.settings.snapshot_disk_mb, KEPT_UNUSED)


def tidy_snapshots(site: Site) -> None:
    """Remove this machine's that are of erased courses and editions, or long unused."""
    paths = list(site.settings.home.glob(f"{FOLDER}/*-*"))
    with site.session() as db:
        owners = {*map(str, db.scalars(select(Course.id))), *db.scalars(select(Edition.id))}
    for path in paths:
        if path.name.rpartition("-")[0] not in owners:
            path.unlink(missing_ok=True)
    _trim(site)
