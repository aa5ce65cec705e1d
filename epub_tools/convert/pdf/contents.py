"""Divides the written text into the files of an EPUB, and makes its contents list."""

import re
from collections import Counter
from dataclasses import dataclass
from html import escape

from epub_tools.book import DOCUMENT
from epub_tools.convert.pdf.draft import Draft
from epub_tools.convert.pdf.headings import Heading, set_depths
from epub_tools.convert.pdf.survey import Survey
from epub_tools.sections.titles import label_of
from epub_tools.write.new_book import ContentsLine, NewPage

_LONG = 15  # pages, from which the main parts are sections however few words they have
_BOOK = 40  # pages, from which they are chapters
_FRONT = "front.xhtml"


@dataclass(frozen=True, slots=True)
class _Entry:
    title: str
    href: str
    depth: int


def _is_book(main: list[Heading], survey: Survey) -> bool:
    """A book is assigned and ordered by chapter, and any other document as a whole."""
    chapters = sum(label_of(heading.title) in ("chapter", "part") for heading in main)
    is_long = len(survey.frames) >= _BOOK and len(main) > 2
    return not survey.is_slides and (chapters > 1 or is_long)


def _parts(headings: list[Heading], survey: Survey) -> tuple[list[Heading], bool]:
    """The headings that start a section whatever its length, and whether they are chapters."""
    ranges = [heading for heading in headings if heading.is_range]
    printed = [heading for heading in headings if not heading.is_range]
    set_depths(printed, survey)
    listed = [heading for heading in printed if heading.is_listed]
    main = [heading for heading in listed if heading.depth == 0]
    pages = len(survey.frames) - len(survey.steps)
    # Each slide's title is a heading, but a slide is too little to be a section.
    are_slides = survey.is_slides and len(main) > pages / 3
    if ranges and (len(listed) < 2 or are_slides):
        for heading in headings:
            heading.is_listed = heading.is_range
            heading.depth += not heading.is_range
        return ranges, False
    is_book = _is_book(main, survey)
    if survey.is_scan:
        return listed, is_book
    if is_book:
        return [h for h in listed if h.depth == 0 or label_of(h.title) == "chapter"], True
    return (main if pages >= _LONG and not are_slides else []), False


def divide(
    draft: Draft, title: str, title_heading: Heading | None, survey: Survey, opening: str
) -> tuple[list[NewPage], list[ContentsLine]]:
    """`opening` is markup to put before all else."""
    headings = [part for part in draft if isinstance(part, Heading) and not part.is_plain]
    parts, is_book = _parts([each for each in headings if each is not title_heading], survey)
    openers = set(parts)
    files: list[tuple[str, str, list[str]]] = [(_FRONT if is_book else DOCUMENT, title, [])]
    entries = [_Entry(title, files[0][0], 0)]
    seen: Counter[str] = Counter()
    for part in draft:
        if isinstance(part, str):
            files[-1][2].append(part)
        elif part.is_plain:
            files[-1][2].append(f"<p>{part.html}</p>")
        elif part.is_range and part not in openers:
            continue
        elif part is title_heading:
            files[-1][2].append(f"<h1>{part.html}</h1>")
        else:
            anchor = _anchor(part.title, seen)
            if part in openers:
                files.append((f"{anchor}.xhtml", part.title, []))
            name, _, blocks = files[-1]
            level = min(part.depth + 2, 6)
            blocks.append(f'<h{level} id="{anchor}">{part.html}</h{level}>')
            if part.is_listed:
                href = name if part in openers else f"{name}#{anchor}"
                entries.append(_Entry(part.title, href, part.depth + (not is_book)))
    if not files[0][2]:
        files[0][2].append(f"<h1>{escape(title)}</h1>")
    files[0][2].insert(0, opening)
    pages = [NewPage(name, heading, "\n".join(blocks) + "\n") for name, heading, blocks in files]
    return pages, _nested(entries[::-1], -1)


def _anchor(title: str, seen: Counter[str]) -> str:
    """From the heading's words, so that it outlives changes to the other headings."""
    slug = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "part"
    if slug in ("nav", "front", "document"):  # the names of other files
        slug += "-part"
    seen[slug] += 1
    return slug if seen[slug] == 1 else f"{slug}--{seen[slug]}"


def _nested(waiting: list[_Entry], depth: int) -> list[ContentsLine]:
    """Takes from the end of `waiting` all that lie deeper than `depth`."""
    lines = []
    while waiting and waiting[-1].depth > depth:
        entry = waiting.pop()
        lines.append(ContentsLine(entry.title, entry.href, tuple(_nested(waiting, entry.depth))))
    return lines
