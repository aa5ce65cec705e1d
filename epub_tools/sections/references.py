"""Names what a cross-reference leads to, where the book's producer left only "[link]".

The name is an attribute that the page draws, so the text and its offsets stay as they were.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from textwrap import shorten

from lxml import etree

from epub_tools.book import BlockKind, Section
from epub_tools.markup import roles
from epub_tools.markup.parser import HEADINGS, Element, words_of

_PLACEHOLDER = re.compile(r"\[(?:link|x?ref|\?+)\]|\?{2,3}", re.IGNORECASE)
_NUMBERED = re.compile(r"[^\W\d]{3,}\.? ?[A-Z]?\d+(?:[.-]\d+)*")  # "Figure 2.1", "Tab. 3"
_OPENING_CLAUSE = re.compile(r"(?:\(\w\) )?(.+?)(?:[.:;](?: |$)|$)")
_LONGEST = 70
_NOUNS = {
    "figure": "Figure",
    "table": "Table",
    BlockKind.FORMULA: "Equation",
    BlockKind.EXERCISE: "Exercise",
}


def name_references(
    pages: Sequence[tuple[Section, Element]], written: Callable[[Element], str]
) -> None:
    """`written` gives an element's words, with any formula in its linear form."""
    by_id = {section.id: (section, page) for section, page in pages}

    @cache
    def anchors(section_id: str) -> dict[str, Element]:
        return {each.get("id", ""): each for each in by_id[section_id][1].iterfind(".//*[@id]")}

    for _, page in pages:
        for link in page.iter("a"):
            if len(link) or not _PLACEHOLDER.fullmatch((link.text or "").strip()):
                continue
            section_id, _, anchor = link.get("href", "").partition("#")
            if section_id in by_id:
                target = anchors(section_id).get(anchor)
                name = "" if target is None else _name(target, written)
                link.set("data-label", name or f"“{by_id[section_id][0].title}”")
                etree.SubElement(link, "span", hidden="").text, link.text = link.text, None


def _name(target: Element, written: Callable[[Element], str]) -> str:
    noun = _NOUNS.get(target.get("data-kind", "")) or _NOUNS.get(str(target.tag), "")
    title = next((written(part) for part in _titles(target) if words_of(part)), "")
    if noun and (numbered := _NUMBERED.match(title)):
        return numbered[0]
    if opening := _OPENING_CLAUSE.match(title):
        return f"{noun} “{shorten(opening[1], _LONGEST, placeholder='…')}”".strip()
    return noun and f"the {noun.lower()}"


def _titles(target: Element) -> Iterator[Element]:
    """What may name a part of a page, the best first."""
    parts = list(target.iter(etree.Element))
    yield from (p for p in parts if p.tag in HEADINGS or p.get("data-kind") == roles.TITLE)
    for part in parts:
        if part.tag in ("caption", "figcaption") or part.get("data-kind") == BlockKind.CAPTION:
            yield part
    first_row = next(target.iter("tr"), None)
    if first_row is not None and len(first_row) == 1:
        yield first_row
