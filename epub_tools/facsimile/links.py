"""A PDF's own links, pointed at the web or at the section that holds their destination."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from epub_tools.book import Book
from epub_tools.convert.pdf.document import PDFIUM_LOCK, page_by_page
from epub_tools.convert.pdf.layout import Box
from epub_tools.convert.pdf.page_map import WordBox
from epub_tools.facsimile.leaves import Facsimile, Leaf, PageLink, packed, unpacked

MOST_ON_A_PAGE = 500
_WEB = re.compile(r"(https?://|mailto:)\S+", re.IGNORECASE)
# For each way of showing a destination, which of its numbers are the left and the top.
_CORNERS: dict[int, tuple[int | None, int]] = {
    raw.PDFDEST_VIEW_XYZ: (0, 1),
    raw.PDFDEST_VIEW_FITH: (None, 0),
    raw.PDFDEST_VIEW_FITBH: (None, 0),
    raw.PDFDEST_VIEW_FITR: (0, 3),
}


@dataclass(frozen=True)
class _Frame:
    """Turns a page's own coordinates, which start at its foot, into those that it is shown in."""

    bounds: tuple[float, float, float, float]
    rotation: int

    def shown(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.bounds
        return {
            90: (y - bottom, x - left),
            180: (right - x, y - bottom),
            270: (top - y, right - x),
        }.get(self.rotation, (x - left, top - y))


@dataclass(frozen=True)
class _Destination:
    page: int
    x: float = 0  # in the page's own coordinates; PDFium gives 0 for one that is left open
    y: float = 0


def with_links(laid_out: dict[str, Facsimile], book: Book, pdf: BinaryIO) -> dict[str, Facsimile]:
    titles = {section.id: section.title for section in book.sections}
    on_page: dict[int, list[tuple[str, Leaf, bytes]]] = defaultdict(list)
    for section, facsimile in laid_out.items():
        words: dict[int, list[WordBox]] = defaultdict(list)
        for word in unpacked(facsimile.words):
            words[word.page].append(word)
        for leaf in facsimile.leaves:
            on_page[leaf.page].append((section, leaf, packed(words[leaf.page])))
    frames, found = _read_links(pdf, max(on_page, default=-1) + 1)

    @cache
    def address(target: _Destination) -> tuple[str, str] | None:
        """The first word from the destination on, or else its page."""
        if target.page not in frames:
            return None
        if not (sharers := on_page.get(target.page)):  # it is an early step of a slide
            later = [page for page in on_page if page > target.page]
            return address(_Destination(min(later))) if later else None
        x, y = frames[target.page].shown(target.x, target.y) if target.y else (0, 0)
        for section, _, words in sharers:
            for word in unpacked(words):
                if word.box.middle > y and (word.box.right > x or not target.x):
                    is_first = word == next(unpacked(laid_out[section].words))
                    return section if is_first else f"{section}#at={word.start}", titles[section]
        section = next((key for key, leaf, _ in sharers if leaf.bottom > y), sharers[-1][0])
        return f"{section}#leaf-{target.page}", titles[section]

    def links(leaf: Leaf, words: list[WordBox]) -> Iterator[PageLink]:
        for box, target in found.get(leaf.page, ()):
            is_veiled = any(veil.holds(box) for veil in leaf.veils)
            is_ours = leaf.top <= box.middle <= leaf.bottom and not is_veiled
            end = (target, target) if isinstance(target, str) else address(target)
            if is_ours and end:
                under = [w for w in words if box.holds(w.box) or w.box.holds(box)]
                yield PageLink(box, *end, *((under[0].start, under[-1].end) if under else (0, 0)))

    leaves: dict[str, list[Leaf]] = defaultdict(list)
    for page in sorted(on_page):
        for section, leaf, text in on_page[page]:
            leaves[section].append(replace(leaf, links=tuple(links(leaf, list(unpacked(text))))))
    return {key: replace(each, leaves=tuple(leaves[key])) for key, each in laid_out.items()}


def _read_links(
    pdf: BinaryIO, count: int
) -> tuple[dict[int, _Frame], dict[int, list[tuple[Box, str | _Destination]]]]:
    frames, found = {}, {}
    with PDFIUM_LOCK:
        for number, document in page_by_page(pdf, count):
            # A page that will not load has a warning from the conversion.
            with suppress(pdfium.PdfiumError), closing(document[number]) as page:
                frames[number] = _Frame(page.get_bbox(), page.get_rotation())
                found[number] = list(_links_on(document, page, frames[number]))
    return frames, found


def _links_on(
    document: pdfium.PdfDocument, page: pdfium.PdfPage, frame: _Frame
) -> Iterator[tuple[Box, str | _Destination]]:
    position, link, area = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    for _ in range(MOST_ON_A_PAGE):
        if not raw.FPDFLink_Enumerate(page, position, link):
            return
        if raw.FPDFLink_GetAnnotRect(link, area) and (target := _target(document, link)):
            corners = frame.shown(area.left, area.top), frame.shown(area.right, area.bottom)
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            yield Box(left, top, right, bottom), target


def _target(document: pdfium.PdfDocument, link: Any) -> str | _Destination | None:
    """A link that would run a script or a program, or open another file, has none."""
    action = raw.FPDFLink_GetAction(link)
    kind = raw.FPDFAction_GetType(action) if action else raw.PDFACTION_GOTO
    if kind == raw.PDFACTION_URI:
        size = raw.FPDFAction_GetURIPath(document, action, None, 0)
        raw.FPDFAction_GetURIPath(
            document, action, buffer := ctypes.create_string_buffer(size), size
        )
        url = buffer.value.decode(errors="replace").strip().replace(" ", "%20")
        url = f"https://{url}" if url.startswith("www.") else url
        return url if _WEB.fullmatch(url) else None
    if kind != raw.PDFACTION_GOTO or not (handle := raw.FPDFLink_GetDest(document, link)):
        return None
    destination = pdfium.PdfDest(handle, document)
    if (page := destination.get_index()) is None:
        return None
    view, numbers = destination.get_view()
    x, y = _CORNERS.get(view, (None, len(numbers)))
    if y >= len(numbers):
        return _Destination(page)
    return _Destination(page, 0 if x is None else numbers[x], numbers[y])
