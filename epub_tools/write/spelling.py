"""Many ranges of one book as true plain text."""

from collections.abc import Callable, Sequence

from epub_tools.book import Book, Span
from epub_tools.write.quotations import quote

BLANK = "_____"


def speller(book: Book) -> Callable[[str, Span, Sequence[Span]], str]:
    """A function from a section's id, a range and the blanks in it, to the range's words."""
    sections = {section.id: section for section in book.sections}

    def spell(section: str, span: Span, blanks: Sequence[Span]) -> str:
        instead = dict.fromkeys(blanks, BLANK)
        return quote(sections[section], span.start, span.end, instead=instead).text

    return spell
