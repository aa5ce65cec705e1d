"""Where a section's words stand on the pages of its PDF.

Pages count from 0. Places are in points from the top left of a page as a viewer shows it.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import NamedTuple
from zipfile import ZipFile

from epub_tools.book import Section
from epub_tools.convert.pdf.layout import Box

PAGES = "META-INF/pdf-pages.json"
WORDS = "META-INF/pdf-words.jsonl"  # a line for each paragraph, with its `PlacedWord`s
_MARGIN = 6  # points around the words at which a page is cut
_SPACES = re.compile(r"\s*")
_WORDS_TO_RESUME = 3
_LONGEST_DETOUR = 2000  # characters


@dataclass(frozen=True, slots=True)
class PrintedPage:
    width: float
    height: float
    label: str
    is_step: bool = False  # of a slide, and the next page repeats all of it


class PlacedWord(NamedTuple):
    """A picture has no text, and a word that the page does not show has no width."""

    text: str
    page: int
    left: float
    top: float
    right: float
    bottom: float


class WordBox(NamedTuple):
    """A word that is broken at the end of a line has two."""

    start: int
    end: int
    page: int
    box: Box


@dataclass(frozen=True, slots=True)
class SectionLayout:
    """Sections cover every page between them. They overlap where they share a page's columns."""

    section: str
    first_page: int
    top: float
    last_page: int
    bottom: float
    words: list[WordBox]


def printed_pages(archive: ZipFile) -> list[PrintedPage]:
    """There are none unless the EPUB was made from a PDF by `convert_pdf`."""
    if PAGES not in archive.namelist():
        return []
    return [PrintedPage(*page) for page in json.loads(archive.read(PAGES))]


def section_layouts(archive: ZipFile, sections: Sequence[Section]) -> Iterator[SectionLayout]:
    """One for each of the sections that `read_book` found in the archive."""
    pages = printed_pages(archive)
    if not pages:
        return
    with archive.open(WORDS) as lines:
        paragraphs = ([PlacedWord(*word) for word in json.loads(line)] for line in lines)
        boxes = chain(_boxes_by_section(paragraphs, sections), [[]])
        start = (0, 0.0)
        for section, (own, following) in zip(sections, pairwise(boxes), strict=True):
            end, next_start = _boundary(start, own, following, pages)
            if section is sections[-1]:
                end = (len(pages) - 1, pages[-1].height)
            shown = [word for word in own if word.start < word.end and word.box.width > 0]
            yield SectionLayout(section.id, *start, *max(start, end), shown)
            start = next_start


def _boundary(
    start: tuple[int, float], own: list[WordBox], following: list[WordBox], pages: list[PrintedPage]
) -> tuple[tuple[int, float], tuple[int, float]]:
    """The page and height at which one section ends, and those at which the next one starts."""
    if not own:
        return start, start
    end = max((word.page, word.box.bottom + _MARGIN) for word in own)
    page, top = min(((word.page, word.box.top - _MARGIN) for word in following), default=end)
    if page <= end[0]:
        last, bottom = max(end, (page, top))
        return (last, min(bottom, pages[last].height)), (page, max(top, 0))
    while page - 1 > end[0] and pages[page - 1].is_step:
        page -= 1
    return (page - 1, pages[page - 1].height), (page, 0.0)


def _boxes_by_section(
    paragraphs: Iterable[list[PlacedWord]], sections: Sequence[Section]
) -> Iterator[list[WordBox]]:
    starts = [0, *accumulate(len(section.text) for section in sections[:-1])]
    current = 0
    boxes: list[WordBox] = []
    for offset, word in _located(paragraphs, "".join(section.text for section in sections)):
        # A picture belongs with the word before it.
        while word.text and current < bisect_right(starts, offset) - 1:
            yield boxes
            current, boxes = current + 1, []
        start = offset - starts[current]
        boxes.append(WordBox(start, start + len(word.text), word.page, Box(*word[2:])))
    yield boxes
    yield from ([] for _ in sections[current + 1 :])


def _located(paragraphs: Iterable[list[PlacedWord]], text: str) -> Iterator[tuple[int, PlacedWord]]:
    """Each word with its offset. One that the reader rewrote, as it does TeX, is passed over."""
    position = 0
    for words in paragraphs:
        for index, word in enumerate(words):
            spaces = _SPACES.match(text, position)
            offset = spaces.end() if spaces else position
            if not text.startswith(word.text, offset):
                ahead = words[index : index + _WORDS_TO_RESUME]
                phrase = re.compile(r"\s*".join(re.escape(each.text) for each in ahead))
                found = phrase.search(text, position, position + _LONGEST_DETOUR)
                if found is None:
                    continue
                offset = found.start()
            yield offset, word
            position = offset + len(word.text)
