"""Opening a PDF: its limits, its faults, and what it says of itself."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from threading import RLock
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from epub_tools.book import BookError
from epub_tools.convert.pdf.limits import MAX_BYTES, MAX_PAGES

PDFIUM_LOCK = RLock()  # PDFium serves one thread at a time, even for different files
# PDFium keeps all that it has parsed until the file is closed.
_PAGES_AN_OPENING = 25
_REFUSALS = {
    raw.FPDF_ERR_PASSWORD: ("pdf-password", "has a password. Save a copy without one."),
    raw.FPDF_ERR_SECURITY: (
        "pdf-protected",
        "is locked to its publisher's own reader. Ask the publisher for a copy without DRM.",
    ),
}
_DAMAGED = ("not-pdf", "is damaged or is not a PDF. Download or export it again.")
# Scanners and tools that join files make a bookmark for each page or file.
_IDLE_BOOKMARK = re.compile(r"((blank )?page|slide)?[\W\d_]*|\S+\.(pdf|tiff?|jpe?g|png)|_\w+", re.I)
_SLIDE_NUMBER = re.compile(r"^Slide \d+: ")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]+")


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    depth: int
    page: int
    height: float | None  # in the page's own space, where it counts from the foot


def open_pdf(source: BinaryIO) -> pdfium.PdfDocument:
    """Raises `BookError`, whose message follows the file's name."""
    if source.seek(0, io.SEEK_END) > MAX_BYTES:
        raise BookError(
            "document-too-large",
            f"is larger than {MAX_BYTES // 1_000_000} MB. "
            "Save it with smaller pictures, or split it into volumes.",
        )
    source.seek(0)
    try:
        document = pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        raise BookError(*_REFUSALS.get(error.err_code, _DAMAGED)) from error
    if (count := len(document)) > MAX_PAGES:
        document.close()
        raise BookError(
            "document-too-large",
            f"has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it into volumes.",
        )
    return document


def damaged() -> BookError:
    return BookError(*_DAMAGED)


def page_by_page(source: BinaryIO, count: int) -> Iterator[tuple[int, pdfium.PdfDocument]]:
    """Each page's number, with an open document to load it from."""
    for first in range(0, count, _PAGES_AN_OPENING):
        with closing(open_pdf(source)) as document:
            for number in range(first, min(first + _PAGES_AN_OPENING, count)):
                yield number, document


def _tidy(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def stated(document: pdfium.PdfDocument, name: str) -> str:
    """A field such as "Title" or "Author"."""
    try:
        return _tidy(document.get_metadata_value(name))
    except UnicodeDecodeError:
        return ""


def page_labels(document: pdfium.PdfDocument) -> list[str]:
    try:
        return [_tidy(document.get_page_label(number)) for number in range(len(document))]
    except UnicodeDecodeError:
        return [""] * len(document)


def bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
    """Those that name something and lead to a page."""
    found = []
    for entry in document.get_toc():
        try:
            title = _SLIDE_NUMBER.sub("", _tidy(entry.get_title()))
        except UnicodeDecodeError:
            continue
        target = entry.get_dest()
        page = target.get_index() if target else None
        if page is not None and page < len(document) and not _IDLE_BOOKMARK.fullmatch(title):
            mode, view = target.get_view()
            heights = {raw.PDFDEST_VIEW_XYZ: view[1:2], raw.PDFDEST_VIEW_FITH: view[:1]}
            height = next(iter(heights.get(mode, ())), None)
            found.append(Bookmark(title, entry.level, page, height or None))
    return found
