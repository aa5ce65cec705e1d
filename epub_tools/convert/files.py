"""Markdown, HTML, Word, text and PDF files, and zips of folders, as sources.

Each is wrapped as a small EPUB, so one reader sanitises, divides and stores every source.
"""

import hashlib
import io
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from epub_tools.book import Book, BookError
from epub_tools.convert.folder import folder_as_epub
from epub_tools.convert.formats import read_manuscript
from epub_tools.convert.suffixes import DOCUMENT_FORMATS
from epub_tools.convert.wrapper import wrap

MAX_SOURCE_BYTES = 50_000_000


def is_document(name: str) -> bool:
    """Whether a file of this name needs `as_epub` before it can be read as a book."""
    return PurePath(name).suffix.lower() in DOCUMENT_FORMATS


def convert(name: str, source: BinaryIO, target: IO[bytes]) -> None:
    """Write the document as an EPUB. A PDF travels inside it, and is never held in memory."""
    path = PurePath(name)
    kind = DOCUMENT_FORMATS[path.suffix.lower()]
    try:
        if kind == "pdf":
            from epub_tools.convert.pdf.conversion import convert_pdf

            convert_pdf(source, target, path.stem)
            return
        content = source.read(MAX_SOURCE_BYTES + 1)
        if len(content) > MAX_SOURCE_BYTES:
            raise BookError(
                "document-too-large",
                f"is larger than {MAX_SOURCE_BYTES // 1_000_000} MB. Split it into chapters.",
            )
        identifier = f"urn:sha256:{hashlib.sha256(content).hexdigest()}"
        if kind == "folder":
            target.write(folder_as_epub(content, path.stem, identifier))
        else:
            target.write(wrap(read_manuscript(kind, content), path.stem, identifier))
    except BookError as error:
        raise BookError(error.code, f"{path.name} {error}") from error


def as_epub(name: str, content: bytes) -> bytes:
    epub = io.BytesIO()
    convert(name, io.BytesIO(content), epub)
    return epub.getvalue()


def read_source(path: Path) -> Book:
    """A book or a document, by the ending of its name."""
    from epub_tools.read import read_book

    if is_document(path.name):
        with path.open("rb") as source, TemporaryFile() as epub:
            convert(path.name, source, epub)
            return read_book(epub)
    try:
        return read_book(path)
    except BookError as error:
        if path.suffix.lower() == ".epub" or error.code not in ("not-epub", "word"):
            raise
        raise BookError(
            "unknown-format",
            f"{path.name} is not a kind of file that Foreread reads. "
            "Save it as EPUB, Markdown, HTML, Word (.docx), text or PDF.",
        ) from error
