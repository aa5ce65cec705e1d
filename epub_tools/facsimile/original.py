"""The uploaded PDF, which travels inside the EPUB that is made from it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import BinaryIO
from zipfile import ZipFile

from epub_tools.book import ORIGINAL, Book, Resource


def original_of(book: Book) -> Resource | None:
    """An EPUB from a publisher may hold a PDF too, but has an identifier of its own."""
    if not book.identifier.startswith("urn:sha256:"):
        return None
    return next((resource for resource in book.resources if resource.member == ORIGINAL), None)


@contextmanager
def copy_of_original(archive: ZipFile) -> Iterator[BinaryIO]:
    """A zip's member can only seek backwards by reading from its start again."""
    with TemporaryFile() as copy:
        with archive.open(ORIGINAL) as member:
            shutil.copyfileobj(member, copy, 2**20)
        copy.seek(0)
        yield copy
