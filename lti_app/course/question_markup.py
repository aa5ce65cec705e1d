"""The parts of a question as safe HTML."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

from analysis.findings import Passage
from analysis.question import Question, Words
from epub_tools.book import Book, Section, Span
from epub_tools.write.excerpts import excerpt
from epub_tools.write.spelling import Narrow, narrower, quote_narrowly

BOOK_ADDRESS = "foreread-book:"  # starts each address in the book, until a page says where that is
DRAWN_BLANK = '<span class="blank"><span class="visually-hidden">blank</span></span>'
_BLANK_IN_TEXT = re.compile(r"_{3,}(?![^<>]*>)")  # a book may have one in an attribute too


@dataclass(frozen=True, slots=True)
class DrawnQuestion:
    question: Question
    stem: str
    options: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()
    solution: str = ""


def draw_all(book: Book, questions: Iterable[Question]) -> list[DrawnQuestion]:
    sections = {section.id: section for section in book.sections}
    narrow = narrower(book, into=("div", "section"))  # an item or a cell needs what holds it
    return [draw(question, sections, narrow) for question in questions]


def draw(
    question: Question, sections: Mapping[str, Section], narrow: Narrow | None = None
) -> DrawnQuestion:
    """A part whose ranges are not in `sections` is drawn from its text."""
    holding = narrow or (lambda section, span: (sections[section], 0))

    def inline(words: Words) -> str:
        if words.html:
            return with_blanks_drawn(words.html)
        if not _has_markup(words, sections):
            return with_blanks_drawn(escape(words.text).replace("\n", "<br>"))
        blanks = [Span(blank.start, blank.end) for blank in words.blanks]
        quoted = (
            quote_narrowly(holding, part.section, Span(part.start, part.end), blanks)
            for part in words.ranges
        )
        return with_blanks_drawn(" ".join(quotation.html for quotation in quoted))

    def block(words: Words) -> str:
        if words.html:
            return inline(words)
        if not question.printed or words.blanks or not _is_in(words, sections):
            return f"<p>{inline(words)}</p>"
        return "".join(map(whole, words.ranges))

    def whole(part: Passage) -> str:
        holder, offset = holding(part.section, Span(part.start, part.end))
        return excerpt(holder, part.start - offset, part.end - offset, BOOK_ADDRESS.__add__)

    return DrawnQuestion(
        question,
        block(question.stem),
        tuple(map(inline, question.options)),
        tuple(map(inline, question.prompts)),
        block(question.solution) if question.solution else "",
    )


def _is_in(words: Words, sections: Mapping[str, Section]) -> bool:
    return bool(words.ranges) and all(part.section in sections for part in words.ranges)


def _has_markup(words: Words, sections: Mapping[str, Section]) -> bool:
    """Most options are plain words, and quoting one parses its whole page."""
    if not _is_in(words, sections):
        return False
    part = words.ranges[0]
    section = sections[part.section]
    styled = (*section.symbols, *section.emphasis)
    return words.text.split() != section.text[part.start : part.end].split() or any(
        span.start < part.end and part.start < span.end for span in styled
    )


def with_blanks_drawn(html: str) -> str:
    return _BLANK_IN_TEXT.sub(DRAWN_BLANK, html)
