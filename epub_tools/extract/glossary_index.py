"""Reads the entries of a book's glossaries and index."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from epub_tools.book import Block, BlockKind, GlossaryEntry, IndexEntry, Section
from epub_tools.extract.text import PageWalk
from epub_tools.markup.parser import Element

_LONGEST_TERM = 100
_PUNCTUATION = " \t\n\xa0:,;.—–-"
_DEFINED = re.compile(r"([^:—–]{1,60}?)\s*(?::\s|—|\s[–-]\s)")
_LOCATOR = re.compile(r"[\W\d]*|\[\d+\]|[A-Z][\d.]+")
_LINES = ("li", "dt", "dd", "tr", "p", "div")


def glossary_entries(section: Section, page: Element, reading: PageWalk) -> list[GlossaryEntry]:
    """From a definition list or table, or else from paragraphs that open with their term."""
    blocks = [block for block in section.blocks if block.kind == BlockKind.GLOSSARY]
    if not blocks:
        return []
    pairs = list(_paired(page, reading))
    if not pairs:
        pairs = list(_run_in(section, blocks))
        # A few paragraphs of that shape are chance, and no definition is better than a wrong one.
        if len(pairs) < max(2, len(blocks) / 2):
            return []
    entries = [
        GlossaryEntry(
            _tidy(section.text[start:middle]).strip(_PUNCTUATION.replace(".", "")),
            _tidy(section.text[middle:end]).lstrip(_PUNCTUATION),
            section.id,
            middle - len(section.text[start:middle].lstrip()),
        )
        for start, middle, end in pairs
        if sum(letter.isalpha() for letter in section.text[start:middle]) > 1
    ]
    return [entry for entry in entries if entry.definition and 0 < len(entry.term) <= _LONGEST_TERM]


def index_entries(
    page: Element, reading: PageWalk, anchors: dict[str, dict[str, int]]
) -> Iterator[IndexEntry]:
    """`anchors` gives each section's offsets by id. A sub-entry reads "entry, sub-entry"."""
    term, line_start = "", -1
    for link in page.iter("a"):
        section, _, anchor = link.get("href", "").partition("#")
        line = next(link.iterancestors(*_LINES), None)
        if section not in anchors or link not in reading.spans or line not in reading.spans:
            continue
        start, end = reading.spans[link]
        breaks = reading.breaks[: bisect_right(reading.breaks, start)][-1:]
        begins = max([reading.spans[line][0], *breaks])
        if begins != line_start:
            line_start = begins
            before = _tidy(reading.text[begins:start]).rstrip(_PUNCTUATION)
            label = _tidy(reading.text[start:end])
            term = before or ("" if _LOCATOR.fullmatch(label) else label)
            if term and (heading := _main_entry(line, reading)):
                term = f"{heading}, {term}"
        if 0 < len(term) <= _LONGEST_TERM and not re.search(r"\b[Ss]ee( also)?$", term):
            yield IndexEntry(term, section, anchors[section].get(anchor, 0))


def _main_entry(line: Element, reading: PageWalk) -> str:
    outer = next(line.iterancestors("li", "dd"), None)
    if outer is not None and outer.tag == "dd":
        outer = outer.getprevious()
    if outer is None or outer not in reading.spans:
        return ""
    start = reading.spans[outer][0]
    inner = (
        reading.spans[part][0] for part in outer.iterdescendants(*_LINES) if part in reading.spans
    )
    own = reading.text[start : next(inner, reading.spans[outer][1])]
    return _tidy(own.partition(",")[0]).strip(_PUNCTUATION)


def _paired(page: Element, reading: PageWalk) -> Iterator[tuple[int, int, int]]:
    for element in page.iter("dt", "tr"):
        if reading.kinds.get(element) != BlockKind.GLOSSARY:
            continue
        if element.tag == "dt":
            term, definition = element, element.getnext()
        elif len(element) == 2 and element[1].tag == "td" and element[0].find(".//math") is None:
            term, definition = element
        else:
            continue
        if definition is not None and definition.tag in ("dd", "td"):
            yield *reading.spans[term], reading.spans[definition][1]


def _run_in(section: Section, blocks: list[Block]) -> Iterator[tuple[int, int, int]]:
    opening = {span.start: span.end for span in (*section.emphasis, *section.terms)}
    for block in blocks:
        if block.start in opening:
            yield block.start, min(opening[block.start], block.end), block.end
        elif defined := _DEFINED.match(section.text, block.start, block.end):
            yield block.start, defined.end(1), block.end


def _tidy(text: str) -> str:
    return " ".join(text.split())
