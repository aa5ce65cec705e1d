"""Writes a document's passages out in order, as XHTML and as a list of words with their places."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from epub_tools.convert.pdf.document import Bookmark
from epub_tools.convert.pdf.headings import Heading, heading_of, is_title
from epub_tools.convert.pdf.layout import Kind, Passage
from epub_tools.convert.pdf.markup import Scribe
from epub_tools.convert.pdf.survey import Survey

Draft = list[str | Heading]  # blocks of XHTML, with the headings between them

_PAGES_A_PART = 10
_LONGEST_UNDIVIDED = 20  # pages


@dataclass(frozen=True, slots=True)
class PageRange:
    """A part that serves as a section where the headings give none."""

    first: int
    title: str


def page_ranges(survey: Survey) -> list[PageRange]:
    kept = [page for page in range(len(survey.frames)) if page not in survey.steps]
    if len(kept) <= _LONGEST_UNDIVIDED:
        return []
    parts = (kept[start : start + _PAGES_A_PART] for start in range(0, len(kept), _PAGES_A_PART))
    return [
        PageRange(part[0], f"Pages {survey.labels[part[0]]}–{survey.labels[part[-1]]}")
        for part in parts
    ]


def write_draft(
    passages: Iterable[Passage],
    ranges: list[PageRange],
    bookmarks: dict[Passage, Bookmark],
    survey: Survey,
    words: IO[bytes],
) -> Draft:
    scribe = Scribe(survey)
    draft: Draft = []
    for part in _in_order(passages, ranges):
        written: str | Heading
        if isinstance(part, PageRange):
            html = scribe.unprinted(part.title, part.first, 0, marks_page=survey.is_scan)
            written = Heading(part.title, part.first, html, is_range=True)
        elif part.kind is Kind.HEADING or (not draft and _may_be_title(part, survey)):
            written = heading_of(part, bookmarks.pop(part, None))
            written.html = (
                scribe.heading(part)
                if part.lines
                else scribe.unprinted(written.title, part.page, part.box.top, marks_page=True)
            )
        elif part.lines or part.picture:
            written = scribe.block(part)
        else:
            continue
        draft += [scribe.end_lists(), written] if isinstance(written, Heading) else [written]
        words.write(json.dumps(scribe.words, separators=(",", ":")).encode() + b"\n")
    return [part for part in (*draft, scribe.end_lists()) if part]


def _in_order(
    passages: Iterable[Passage], ranges: list[PageRange]
) -> Iterator[Passage | PageRange]:
    waiting = ranges[::-1]
    for passage in passages:
        while waiting and waiting[-1].first <= passage.page:
            yield waiting.pop()
        yield passage
    yield from reversed(waiting)


def _may_be_title(first: Passage, survey: Survey) -> bool:
    """A short first line, in a document that is all in one type."""
    is_short = first.kind is Kind.PARAGRAPH and len(first.lines) == 1 and not first.is_open
    return is_short and not survey.has_headings and is_title(first.text)
