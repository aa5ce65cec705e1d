"""A passage, described as the W3C Web Annotation model describes one."""

from dataclasses import dataclass, replace

from epub_tools.book import Section
from lti_app.tables.notes import Note

CONTEXT = 32  # characters kept on each side of a quote


@dataclass(frozen=True)
class Selector:
    section_id: str
    start: int | None
    end: int | None
    exact: str
    prefix: str
    suffix: str


def select_text(section: Section, start: int, end: int) -> Selector:
    """Its surroundings stop short of a printed answer, since its writer can read them."""
    text, answers = section.text, section.solutions
    first = max([0, start - CONTEXT, *(span.end for span in answers if span.end <= start)])
    last = min([end + CONTEXT, *(span.start for span in answers if span.start >= end)])
    return Selector(section.id, start, end, text[start:end], text[first:start], text[end:last])


def selector_of(note: Note) -> Selector:
    return Selector(note.section_id, note.start, note.end, note.exact, note.prefix, note.suffix)


def find_quote(section: Section | None, selector: Selector) -> Selector:
    """Place a quote from an edition that is not at hand: only where it surely belongs."""
    quote = selector.prefix + selector.exact + selector.suffix
    if section is not None:
        if selector.start is not None and section.text.startswith(selector.exact, selector.start):
            return select_text(section, selector.start, selector.start + len(selector.exact))
        if section.text.count(quote) == 1:
            start = section.text.index(quote) + len(selector.prefix)
            return select_text(section, start, start + len(selector.exact))
    return replace(selector, start=None, end=None)
