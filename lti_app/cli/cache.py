"""What one command keeps on disk for the next. No fault of the cache may fail a command."""

import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from lti_app.core.digests import digest_of
from lti_app.core.disk_cache import trim_folder, writing
from lti_app.core.settings import Settings
from lti_app.course.versions import ANALYSIS, ROOT, version_of

FOLDER = "command-cache"  # in the data folder
KEPT_UNUSED = timedelta(days=30)
CHECK_BYTES = 4

Result = TypeVar("Result")


@cache
def release() -> str:
    """A digest of our code and models, of Python, and of every installed library's version."""
    libraries = sorted(path.name for root in sys.path for path in Path(root).glob("*.dist-info"))
    return digest_of([version_of(ROOT, (*ANALYSIS, "lti_app/**/*.py")), sys.version, libraries])


@dataclass(frozen=True)
class Cache:
    folder: Path | None  # None keeps nothing
    megabytes: int

    def recall(self, key: object, kind: type[Result], make: Callable[[], Result]) -> Result:
        """`key` names all that the result depends on, but for the release.

        A new result is read back like a kept one, so that the two cannot differ.
        """
        path = self.folder and self.folder / digest_of([release(), key])
        if path and (kept := _read(path)):
            return msgspec.msgpack.decode(kept, type=kind)
        content = msgspec.msgpack.encode(make())
        fits = CHECK_BYTES + len(content) <= self.megabytes * 2**20
        if path and fits and _make_private(path.parent):
            with suppress(OSError), writing(path) as file:
                file.writelines([_check_of(content), content])
        return msgspec.msgpack.decode(content, type=kind)

    def trim(self) -> None:
        if self.folder:
            with suppress(OSError):
                trim_folder(self.folder, self.megabytes, KEPT_UNUSED)


def open_cache(settings: Settings) -> Cache:
    folder, megabytes = settings.home / FOLDER, settings.command_cache_mb
    # A new folder waits for its first result, so that a command that fails leaves nothing.
    is_usable = megabytes and (not os.path.lexists(folder) or _make_private(folder))
    return Cache(folder if is_usable else None, megabytes)


def _make_private(folder: Path) -> bool:
    """Another user's folder is neither trusted nor given our books' text."""
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if folder.is_symlink() or status.st_uid != os.geteuid():  # trimming deletes files
            return False
        if status.st_mode & 0o077:
            folder.chmod(0o700)
    except OSError:
        return False
    return True


def _check_of(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(CHECK_BYTES)


def _read(path: Path) -> memoryview | None:
    """None if it is absent or damaged."""
    try:
        stored = memoryview(path.read_bytes())
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    content = stored[CHECK_BYTES:]
    return content if stored[:CHECK_BYTES] == _check_of(content) else None
