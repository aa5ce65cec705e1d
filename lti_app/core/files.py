"""Where books and images are kept: a folder, or S3."""

import os
import shutil
from contextlib import suppress
from typing import IO

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings

PROBE_FILE = "probe"
# By default each request would hold its thread through five tries of a store that is down.
S3_RETRIES = {"mode": "standard", "total_max_attempts": 2}


def open_files(settings: Settings) -> AbstractFileSystem:
    if not settings.files_url:
        folder = settings.home.absolute() / "files"
        return DirFileSystem(str(folder), LocalFileSystem(auto_mkdir=True))
    if not settings.files_url.startswith("s3://"):
        raise Refusal("FOREREAD_FILES_URL must look like s3://BUCKET or s3://BUCKET/FOLDER.")
    try:
        # Other machines write too, so no listing may be remembered.
        store, folder = fsspec.url_to_fs(
            settings.files_url, use_listings_cache=False, config_kwargs={"retries": S3_RETRIES}
        )
    except ImportError as error:
        raise Refusal('S3 needs more packages. Install Foreread as ".[cluster]".') from error
    return DirFileSystem(str(folder), store)


def write_file(files: AbstractFileSystem, path: str, content: IO[bytes]) -> None:
    """Return only once the file would survive a power cut. A failure leaves no part of it."""
    try:
        with files.open(path, "wb") as file:
            shutil.copyfileobj(content, file)
            if isinstance(files.fs, LocalFileSystem):
                file.flush()
                os.fsync(file.fileno())
    except Exception:
        with suppress(Exception):  # a store that is down takes no removal either
            files.rm_file(path)
        raise


def replace_file(files: AbstractFileSystem, path: str, content: bytes) -> None:
    """At one stroke, so that a running server never reads half of it."""
    files.pipe_file(f"{path}.draft", content)
    files.mv(f"{path}.draft", path)


def list_files(files: AbstractFileSystem, folder: str = "") -> set[str]:
    # SeaweedFS lists an emptied folder as a file.
    return set(files.find(folder)) - {folder}


def check_files(files: AbstractFileSystem) -> None:
    """Raise `OSError` unless a file can be written."""
    try:
        files.pipe_file(PROBE_FILE, b"ok")
    except Exception as error:  # S3's library has many kinds of its own
        raise OSError(f"The site's files cannot be written: {error}") from error
