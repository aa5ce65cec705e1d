"""A stored PDF is converted anew when it is renewed, since its EPUB is only what we made of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from epub_tools.book import Book
from epub_tools.container.archive import open_zip
from epub_tools.convert.pdf.conversion import convert_pdf
from epub_tools.facsimile.original import copy_of_original, original_of
from lti_app.core.files import write_file
from lti_app.core.leftovers import mark_doubtful, scratch_folder
from lti_app.core.site import Site
from lti_app.course.books import edition_path
from lti_app.tables import new_id


@contextmanager
def todays_epub(site: Site, path: str, book: Book) -> Iterator[tuple[BinaryIO, bool]]:
    """The stored file or a new conversion, and whether it is a new one."""
    with site.files.open(path) as stored:
        if not original_of(book):
            yield stored, False
            return
        with scratch_folder(site) as folder, (folder / "book.epub").open("w+b") as converted:
            with copy_of_original(open_zip(stored)) as pdf:
                convert_pdf(pdf, converted, book.title)
            yield converted, _checksums(converted) != _checksums(stored)


def store_conversion(site: Site, edition_id: str, epub: BinaryIO, former_path: str) -> str:
    """Beside the file that readers have. Whichever of the two is not in use goes later."""
    conversion = new_id()
    for path in (former_path, edition_path(edition_id, conversion)):
        mark_doubtful(site, path)
    epub.seek(0)
    write_file(site.files, edition_path(edition_id, conversion), epub)
    return conversion


def _checksums(epub: BinaryIO) -> dict[str, int]:
    return {member.filename: member.CRC for member in open_zip(epub).infolist()}
