"""All the questions of a book."""

from collections.abc import Callable, Sequence

from analysis.findings import Findings
from analysis.question import Question
from epub_tools.book import Book, Span

# Gives a range of a section as true plain text, less some blanks: see `epub_tools.write.spelling`.
Spell = Callable[[str, Span, Sequence[Span]], str]


def book_questions(book: Book, findings: Findings | None, spell: Spell) -> tuple[Question, ...]:
    """The authors' own, in any language, and made ones where a section has too few of those."""
    return ()
