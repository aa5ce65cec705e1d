"""Gives each page sound heading levels, whatever the producer used."""

from itertools import islice

from epub_tools.markup.parser import HEADINGS, Element, all_text, words_of
from epub_tools.sections.titles import same_title

_BLOCKS_BEFORE_TITLE = 12
_LETTERS_BEFORE_TITLE = 200


def level_headings(page: Element, title: str) -> None:
    """The page's own heading, if it has one, becomes `h1`. The others skip no level."""
    for heading in page.iter(*HEADINGS):
        if not words_of(heading):
            heading.tag = "div"
    own = _own_heading(page, title)
    above: list[str] = []
    for heading in list(page.iter(*HEADINGS)):
        if heading is not own:
            rank = str(heading.tag)
            above = [outer for outer in above if outer < rank] + [rank]
            heading.tag = f"h{min(len(above) + 1, 6)}"
    if own is not None:
        own.tag = "h1"


def _own_heading(page: Element, title: str) -> Element | None:
    for block in islice(page.iter("div", "p", *HEADINGS), _BLOCKS_BEFORE_TITLE):
        if block.tag in HEADINGS:
            break
        is_leaf = next(block.iterdescendants("div", "p", *HEADINGS), None) is None
        if is_leaf and block.getparent() is not page and same_title(words_of(block), title):
            return block
    first = next(page.iter(*HEADINGS), None)
    if first is None:
        return None
    if same_title(words_of(first), title):
        return first
    before = all_text(page).partition(all_text(first))[0]
    return first if len("".join(before.split())) <= _LETTERS_BEFORE_TITLE else None
