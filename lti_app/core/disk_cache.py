"""A folder of files that can be made again, which many processes may use at once."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

BLOCK_BYTES = 4096  # what even an empty file is counted as


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """The file appears whole, or not at all, and only its owner can read it."""
    path.parent.mkdir(exist_ok=True)
    with NamedTemporaryFile(dir=path.parent) as draft:
        yield draft.file
        draft.flush()
        os.fsync(draft.fileno())
        Path(f"{draft.name}.whole").hardlink_to(draft.name)
        Path(f"{draft.name}.whole").replace(path)


def trim_folder(folder: Path, megabytes: int, kept_unused: timedelta) -> None:
    """Keep what was touched last, as far as there is room. Any process may do so at any time."""
    files = []
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime, status.st_size, path))
    room, oldest = megabytes * 2**20, time.time() - kept_unused.total_seconds()
    for place, (used, size, path) in enumerate(sorted(files, reverse=True)):
        room -= max(size, BLOCK_BYTES)
        if used < oldest or (room < 0 and place):
            path.unlink(missing_ok=True)
