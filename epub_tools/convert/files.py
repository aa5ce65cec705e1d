"""Markdown, HTML, Word, text and PDF files as sources.

Each is wrapped as a small EPUB, so one reader sanitises, divides and stores every source.
"""

import hashlib
import io
from pathlib import Path, PurePath

from epub_tools.book import Book, BookError
from epub_tools.convert.formats import CONVERTERS
from epub_tools.convert.suffixes import DOCUMENT_FORMATS
from epub_tools.convert.wrapper import wrap

MAX_SOURCE_BYTES = 50_000_000


def is_document(name: str) -> bool:
    """Whether a file of this name needs `as_epub` before it can be read as a book."""
    return PurePath(name).suffix.lower() in DOCUMENT_FORMATS


def as_epub(name: str, content: bytes) -> bytes:
    """The document as an EPUB. A PDF travels inside it, and its first line links to it."""
    path = PurePath(name)
    if len(content) > MAX_SOURCE_BYTES:
        raise BookError(
            "document-too-large",
            f"{path.name} is larger than {MAX_SOURCE_BYTES // 1_000_000} MB. "
            "Split it into chapters.",
        )
    try:
        draft = CONVERTERS[DOCUMENT_FORMATS[path.suffix.lower()]](content)
        return wrap(draft, path.stem, f"urn:sha256:{hashlib.sha256(content).hexdigest()}")
    except BookError as error:
        raise BookError(error.code, f"{path.name} {error}") from error


def read_source(path: Path) -> Book:
    """A book or a document, by the ending of its name."""
    from epub_tools.read import read_book

    if is_document(path.name):
        return read_book(io.BytesIO(as_epub(path.name, path.read_bytes())))
    if path.suffix.lower() != ".epub":
        raise BookError(
            "unknown-format",
            f"{path.name} is not a kind of file that Foreread reads. "
            "Save it as EPUB, Markdown, HTML, Word (.docx), text or PDF.",
        )
    return read_book(path)
