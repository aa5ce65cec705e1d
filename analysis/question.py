"""A practice question as plain data, whether the authors, the analysis or staff wrote it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from analysis.findings import Passage
from epub_tools.book import Span

# Gives a range of a section as true plain text, less some blanks: see `epub_tools.write.spelling`.
Spell = Callable[[str, Span, Sequence[Span]], str]


class QuestionSource(StrEnum):
    BOOK = "book"
    MADE = "made"
    STAFF = "staff"


class QuestionKind(StrEnum):
    """Each comment says where the right answer is."""

    CHOICE = "choice"  # `key` is the index of one option
    TRUE_FALSE = "true-false"  # the same, among two options
    CHOICES = "choices"  # `key` has every right option
    NUMBER = "number"  # `number`, give or take `tolerance`
    SHORT = "short"  # any of `accepted`, typed
    MATCH = "match"  # `key` has the option for each of `prompts`
    ORDER = "order"  # `key` has the options in their right order
    OPEN = "open"  # the student compares their own with `solution`, where there is one


@dataclass(frozen=True, slots=True)
class Words:
    """A part of a question. It is drawn from `html`, or else from `ranges`, or else from `text`."""

    text: str  # with its formulas in linear form
    ranges: tuple[Passage, ...] = ()
    blanks: tuple[Passage, ...] = ()  # inside the ranges, and left out
    html: str = ""  # safe markup, for what staff wrote or imported


@dataclass(frozen=True, slots=True)
class Question:
    id: str  # only a-z, 0-9 and "-"; it outlasts a new analysis, and does not tell the answer
    source: QuestionSource
    kind: QuestionKind
    section: str  # the one that it tests
    stem: Words
    options: tuple[Words, ...] = ()
    prompts: tuple[Words, ...] = ()
    key: tuple[int, ...] = ()
    number: float | None = None
    tolerance: float = 0.0
    unit: str = ""
    accepted: tuple[str, ...] = ()
    solution: Words | None = None  # the authors' answer, or the feedback of staff
    concepts: tuple[str, ...] = ()
    passage: Passage | None = None  # which answers it
    printed: Passage | None = None  # where the book prints it, with any answer that stands there
