"""Lays a book's sections out on the pages of the PDF that it was made from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from epub_tools.book import Book
from epub_tools.container.archive import open_zip
from epub_tools.convert.pdf.layout import Box
from epub_tools.convert.pdf.page_map import (
    PrintedPage,
    SectionLayout,
    WordBox,
    printed_pages,
    section_layouts,
)
from epub_tools.facsimile.leaves import Facsimile, Leaf, follows_in_line, packed
from epub_tools.facsimile.original import copy_of_original, original_of

MARGIN = 6  # points that are shown above a section's first line, and below its last
SLIVER = 0.15  # of a page: a strip that is no taller, and has no words, holds a running head

Lines = dict[int, dict[str, list[Box]]]  # by page and section


def facsimiles(epub: BinaryIO, book: Book) -> dict[str, Facsimile]:
    """By section. There are none unless the EPUB was converted from a PDF."""
    archive = open_zip(epub)
    if not original_of(book) or not (pages := printed_pages(archive)):
        return {}
    from epub_tools.facsimile.links import with_links  # with PDFium, which other books do not need

    with copy_of_original(archive) as pdf:
        return with_links(laid_out(pages, section_layouts(archive, book.sections)), book, pdf)


def laid_out(
    pages: Sequence[PrintedPage], layouts: Iterable[SectionLayout]
) -> dict[str, Facsimile]:
    lines: Lines = defaultdict(lambda: defaultdict(list))
    extents, texts = [], {}
    for layout in layouts:
        words = list(_in_order(layout))
        for page, box in _lines(words):
            lines[page][layout.section].append(box)
        texts[layout.section] = packed(words)
        extents.append((replace(layout, words=[]), {word.page for word in words}))
    return {
        extent.section: Facsimile(
            tuple(
                leaf
                for page in sorted({*range(extent.first_page, extent.last_page + 1), *with_words})
                if (leaf := _leaf(extent, page, pages[page], lines[page]))
            ),
            texts[extent.section],
        )
        for extent, with_words in extents
    }


def _in_order(layout: SectionLayout) -> Iterator[WordBox]:
    """No letter may be in two words, or the layer would hold it twice."""
    reached = 0
    for word in sorted(layout.words, key=lambda word: word.start):
        if word.end > (start := max(word.start, reached)):
            yield word._replace(start=start)
            reached = word.end


def _lines(words: list[WordBox]) -> list[tuple[int, Box]]:
    lines: list[tuple[int, Box]] = []
    for place, word in enumerate(words):
        box = word.box
        if place and follows_in_line(words[place - 1], word):
            _, line = lines.pop()
            box = Box(line.left, min(line.top, box.top), box.right, max(line.bottom, box.bottom))
        lines.append((word.page, box))
    return lines


def _leaf(
    extent: SectionLayout, number: int, page: PrintedPage, lines: dict[str, list[Box]]
) -> Leaf | None:
    """The strip takes in all the section's words, and any margin that no other section has."""
    own = lines.get(extent.section, [])
    others = [box for section, boxes in lines.items() if section != extent.section for box in boxes]
    edges = [edge for box in own for edge in (box.top - MARGIN, box.bottom + MARGIN)]
    start = extent.top if number == extent.first_page else 0
    end = extent.bottom if number == extent.last_page else page.height
    if extent.first_page <= number <= extent.last_page and start < end:
        edges += [start, end]
    if not own and (page.is_step or not edges or end - start < SLIVER * page.height):
        return None
    top, bottom = max(0, min(edges)), min(page.height, max(edges))
    if top < SLIVER * page.height and not any(box.middle < top for box in others):
        top = 0
    if not any(box.middle > bottom for box in others):
        bottom = page.height
    veils = tuple(box for box in others if box.bottom > top and box.top < bottom)
    return Leaf(number, page.label, page.width, page.height, top, bottom, veils)
