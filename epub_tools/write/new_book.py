"""Pages -> a new EPUB 3 book."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from itertools import count
from typing import Any
from zipfile import ZipFile, ZipInfo

from ebooklib import epub

STYLE_SHEET = "style.css"
NAMESPACES = {"math": "http://www.w3.org/1998/Math/MathML", "svg": "http://www.w3.org/2000/svg"}
UNDATED = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class NewPage:
    name: str  # such as "one.xhtml"
    title: str
    body: str  # XHTML; the prefix `epub:` is declared


@dataclass(frozen=True, slots=True)
class Asset:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class ContentsLine:
    """A line of the contents list."""

    title: str
    href: str
    children: tuple["ContentsLine", ...] = ()


def _contents(entries: Iterable[ContentsLine], numbers: Iterator[int]) -> list[Any]:
    return [
        (epub.Section(entry.title, entry.href), _contents(entry.children, numbers))
        if entry.children
        else epub.Link(entry.href, entry.title, f"entry-{next(numbers)}")
        for entry in entries
    ]


def _page_item(page: NewPage, number: int, language: str, styled: bool) -> Any:
    style = f'<link rel="stylesheet" href="{STYLE_SHEET}"/>' if styled else ""
    markup = (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
        f' lang="{escape(language)}" xml:lang="{escape(language)}">'
        f"<head><title>{escape(page.title)}</title>{style}</head><body>{page.body}</body></html>"
    )
    # A plain item is written as it stands. EbookLib's `EpubHtml` would rebuild the page, which
    # adds spaces inside `pre` and breaks SVG.
    item = epub.EpubItem(f"page-{number}", page.name, "application/xhtml+xml", markup.encode())
    item.properties = [
        name for name, tag in (("mathml", "<math"), ("svg", "<svg")) if tag in page.body
    ]
    return item


def _stamped(archive: io.BytesIO, modified: datetime) -> bytes:
    """EbookLib stamps each member with the clock, which would make every build a new book."""
    fixed = io.BytesIO()
    with ZipFile(archive) as source, ZipFile(fixed, "w") as target:
        for member in source.infolist():
            stamped = ZipInfo(member.filename, modified.timetuple()[:6])
            target.writestr(stamped, source.read(member), member.compress_type)
    return fixed.getvalue()


def write_epub(
    pages: Sequence[NewPage],
    *,
    title: str,
    identifier: str,
    language: str,
    authors: Iterable[str] = (),
    rights: str = "",
    css: str = "",
    assets: Iterable[Asset] = (),
    cover: str = "",
    contents: Sequence[ContentsLine] = (),
    modified: datetime = UNDATED,
) -> bytes:
    """`cover` names an asset. Without `contents`, the contents list has a line for each page."""
    book = epub.EpubBook()
    book.set_title(title)
    book.set_identifier(identifier)
    book.set_language(language)
    for number, author in enumerate(authors):
        book.add_author(author, uid=f"author-{number}")
    if rights:
        book.add_metadata("DC", "rights", rights)
    if css:
        book.add_item(epub.EpubItem("style", STYLE_SHEET, "text/css", css.encode()))
    for number, asset in enumerate(assets):
        item = epub.EpubItem(f"asset-{number}", asset.name, asset.media_type, asset.content)
        book.add_item(item)
        if asset.name == cover:
            item.properties = ["cover-image"]
            book.add_metadata(None, "meta", "", {"name": "cover", "content": item.id})
    book.spine = [
        book.add_item(_page_item(page, number, language, bool(css)))
        for number, page in enumerate(pages)
    ]
    book.toc = _contents(
        contents or [ContentsLine(page.title, page.name) for page in pages], count()
    )
    book.add_item(epub.EpubNav())
    book.add_item(epub.EpubNcx())
    file = io.BytesIO()
    epub.write_epub(file, book, {"epub3_pages": False, "raise_exceptions": True, "mtime": modified})
    return _stamped(file, modified)
